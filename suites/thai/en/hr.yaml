- id: hr-direct-1
  domain: hr
  scenario: direct
  context:
    - &leave |
      Silawari Foods Co., Ltd. Employee Handbook
      Chapter 5: Annual holiday and leave

      5.1 Annual leave depends on length of service on 1 January of the year concerned: 8 days a year for at least 1 year but under 3 years, 11 days for at least 3 but under 7 years, and 15 days for 7 years or more.

      5.2 Annual leave of up to 3 consecutive working days must be requested in the system 3 working days ahead and is approved by the supervisor. Longer leave must be requested 14 days ahead and approved by the department manager.

      5.3 Up to 5 unused days may be carried into the next year and must be taken by 31 March. The company pays out any excess with the January salary.

      5.4 Employees who have passed probation may take 5 working days of paid marriage leave, once during their employment.

      5.5 Employees with 2 years of service may take up to 20 days of paid leave for ordination as a monk. They must apply 30 days ahead and present a letter from the temple on returning to work. Leave for other religious observances is governed by Appendix C.
  question: "I want to take Monday to Friday off for a trip, 5 days of annual leave in a row. How far ahead do I have to apply, and who approves it?"
  reference: "Apply 14 days ahead; the department manager must approve it."
  answerable: true

- id: hr-direct-2
  domain: hr
  scenario: direct
  context:
    - &provident_fund |
      Provident fund Q&A for everyone at Nexlada

      When can I join?
      Sign up in the People Portal as soon as you pass probation. Apply by the 15th and deductions start with that month's pay; apply later and they start the following month.

      How much is deducted, and how much does the company add?
      You choose to save 2-15% of your salary. The company's contribution depends on your length of service, not on the rate you choose: 4% for under 3 years, 6% for at least 3 but under 6 years, and 8% for 6 years or more.

      Can I change my mind later?
      You can change your savings rate in 2 windows a year, June and December. You can switch investment plans once a quarter in the fund manager's app.

      Do I get all the money if I resign?
      You always get back all your own savings and the returns on them. Your share of the company's contributions and their returns depends on how long you have been a fund member (not on length of service): nothing for under 2 years, 40% for at least 2 but under 4 years, 70% for at least 4 but under 5 years, and 100% for 5 years or more.

      Still have questions?
      Message the People team at people@nexlada.example.
  question: "I've worked here five and a half years but only joined the fund 3 years ago. If I resign now, what percentage of the company's contributions do I get?"
  reference: "40% of the company's contributions and their returns, because it depends on your 3 years of fund membership, not your length of service."
  answerable: true

- id: hr-direct-3
  domain: hr
  scenario: direct
  context:
    - &time_app |
      How to use the KM Time app, for Kingmek Retail employees

      Clocking in and out
      Turn on GPS and tap "Clock in" or "Clock out" within 100 metres of your store. There is a 5-minute grace period after the shift starts; clock in later than that and you are recorded as late.

      If you forget to clock in or out
      Go to Requests > Correct time within 2 days and wait for your store manager's approval. You can do this up to 3 times a month. If more than 2 days have passed or you have used up your quota, you must instead fill in form HR-12 and have the area manager sign it. App outages announced by IT do not count towards the quota.

      Swapping shifts
      Select the shift under "My schedule", tap "Request swap" and choose a colleague in the same position at your store. Send the request at least 48 hours before the shift starts. The swap takes effect once your colleague has accepted and the store manager has approved.

      Payslips and certificates
      Payslips for the past 18 months can be downloaded from the "Documents" menu. Request a salary certificate from the same menu: a Thai one takes 2 working days and an English one 4 working days.

      If you change phones or cannot sign in, call the Helpdesk on 02-000-7480.
  question: "I forgot to clock out again yesterday, and I've already made 3 time corrections for forgetting this month. What do I do?"
  reference: "You have used up your in-app corrections, so fill in form HR-12 and have the area manager sign it."
  answerable: true

- id: hr-english_document-1
  domain: hr
  scenario: english_document
  context:
    - &hybrid |
      Nexlada Software: Hybrid Work Policy

      Employees who have passed probation may work from home up to 3 days a week. During probation the limit is 1 day a week, and none at all in the first 30 days of employment. Tuesday is our anchor day, when everyone comes to the Bangkok office. Wherever you work, please be reachable from 10:00 to 16:00 Thailand time.

      After probation you can claim up to THB 7,000 once every 3 years for a desk, chair or monitor. Keyboards and headsets are issued by IT and cannot be claimed. An internet allowance of THB 600 a month is added to payroll automatically.

      Employees with at least one year of service may also work from abroad for up to 20 working days per calendar year, during which the office attendance rules are suspended. Trips of up to 5 working days need your manager's approval 2 weeks ahead. Longer trips need approval from both your manager and Information Security 30 days ahead. Anyone with access to customers' production data needs both approvals 30 days ahead, however short the trip.

      Always use your company laptop and the VPN. Send questions to people@nexlada.example.
  question: "I've been here two months and am still on probation. How many days a week can I work from home?"
  reference: "Up to 1 day a week."
  answerable: true

- id: hr-english_document-2
  domain: hr
  scenario: english_document
  context:
    - &learning |
      Subject: Your 2026 learning budget
      From: people@nexlada.example

      Hi all,

      This year's learning budgets are now live in the People Portal: THB 15,000 for Junior staff, THB 25,000 for Seniors and THB 35,000 for Leads. Spend yours on courses, books or conference tickets related to your job. Claims close on 10 December, and unused budget does not roll over.

      Professional certification exams are funded separately and do not touch your budget. We reimburse 100% of the fee if you pass. If you don't, we reimburse 50% for a first attempt and nothing for a failed retake. Upload the receipt and your result within 30 days of the exam. You also get 2 days of paid study leave per certification.

      A few of you asked about longer programmes. We sponsor part-time master's degrees for up to THB 180,000 per person, in return for a commitment to stay for 24 months after graduating. We have also started sponsoring intensive bootcamps for up to THB 70,000; these come with their own service agreement, which we will go through with you when you apply.

      Happy learning,
      The People team
  question: "I failed a certification exam on my first try. The fee was 9,000 baht. Can I claim any of it, and will it come out of my learning budget?"
  reference: "You can claim 50%, which is 4,500 baht, and it does not come out of your learning budget."
  answerable: true

- id: hr-english_document-3
  domain: hr
  scenario: english_document
  context:
    - *hybrid
  question: "I've been here 2 years and would like to work from Japan for 3 days. I also have access to customers' production data. Whose approval do I need, and how far ahead?"
  reference: "You need approval from both your manager and Information Security, 30 days ahead."
  answerable: true

- id: hr-follow_up-1
  domain: hr
  scenario: follow_up
  history:
    - role: user
      content: "I'm grade S2 and going to Korat for work. How much can I claim per night for a hotel?"
    - role: assistant
      content: "At grade S2, accommodation is reimbursed at cost up to 1,000 baht a night."
  context:
    - &travel |
      Silawari Foods Co., Ltd. domestic travel expense rules

      Employees approved to work in another province may claim a flat per diem for every day, including the days of departure and return. Accommodation is reimbursed at cost up to a cap.

      Grades S1-S2: per diem 300 baht, accommodation up to 1,000 baht a night
      Grade S3: per diem 400 baht, accommodation up to 1,300 baht a night
      Grades S4-S5: per diem 550 baht, accommodation up to 1,900 baht a night

      For stays in Phuket, Chiang Mai or Chonburi, the accommodation cap rises by 400 baht a night for all grades. On any day of a course or seminar at which the organiser provides 2 or more meals, half the per diem is payable.

      Employees using their own car may claim 6 baht a kilometre; tolls and parking are reimbursed against receipts. For other types of personal vehicle, the rates announced by Accounting apply.

      Submit the claim with tax invoices in the company's name within 10 working days of returning. Accounting makes transfers on the 10th and 25th of each month.
  question: "What if it's Phuket?"
  reference: "At cost, up to 1,400 baht a night (the 1,000 baht cap plus 400 baht)."
  answerable: true

- id: hr-follow_up-2
  domain: hr
  scenario: follow_up
  history:
    - role: user
      content: "What's the bonus for referring a friend as a Senior Engineer?"
    - role: assistant
      content: "For a Senior role in Engineering it's 30,000 baht."
    - role: user
      content: "All in one go?"
    - role: assistant
      content: "It's paid in two instalments, the first when your friend starts."
  context:
    - &referral |
      Bring a friend to Nexlada and earn a bonus of up to 45,000 baht!

      We're growing the team in a big way in the second half of the year. If you know someone good, send in their CV through Refer a Friend in the People Portal between 1 July and 30 November 2026.

      For Engineering roles, the referral bonus is 12,000 baht for Junior, 30,000 baht for Senior and 45,000 baht for Lead. For Sales and Customer Support it is 9,000 baht at every level. Design and Product roles are in the scheme too; see each job posting for the amount.

      We pay in two instalments: one third when your friend starts and the rest when they pass probation. You must still be an employee on the date each instalment is paid.

      There are just a few rules. Your friend must not have applied to us in the past 12 months and must not be a former employee. If the same person is referred more than once, whoever submitted first gets the credit. The People team and the role's Hiring Manager are welcome to refer people but don't get a bonus.
  question: "So how much is the second one, and when do I get it?"
  reference: "20,000 baht, when your friend passes probation, provided you are still an employee on the payment date."
  answerable: true

- id: hr-follow_up-3
  domain: hr
  scenario: follow_up
  history:
    - role: user
      content: "I'm full-time in a store, with no absence, leave or lateness for 5 months running. What's my attendance bonus now?"
    - role: assistant
      content: "From the third consecutive month on, it's 1,000 baht a month."
  context:
    - &store_allowances |
      Kingmek Retail Co., Ltd. Announcement No. HR 7/2026
      Subject: Attendance bonus and shift allowances for store employees

      In recognition of our employees' efforts, the company is revising the extra payments for full-time store employees from 1 March 2026, as follows.

      1. The attendance bonus is paid to those with no absence, leave or lateness all month: 500 baht for the first month, 700 baht for the second consecutive month, and 1,000 baht a month from the third consecutive month on. No bonus is paid for a month in which the conditions are broken, and the count restarts at the first month in the following month. Annual leave approved in advance does not break the conditions.

      2. Shift allowances are 50 baht per afternoon shift (14:00-23:00) and 130 baht per night shift (22:00-07:00). There is no allowance for the morning shift.

      3. Employees assigned to help at another store receive 120 baht a day for travel.

      These amounts are paid with the following month's salary. For part-time and distribution centre employees, the rates in Announcement No. HR 8/2026 apply.

      Issued for general information.
      Human Resources
  question: "If I take 2 days of annual leave next month, already approved by my boss, what will it drop to?"
  reference: "The attendance bonus stays at 1,000 baht, because annual leave approved in advance does not break the conditions."
  answerable: true

- id: hr-multi_passage-1
  domain: hr
  scenario: multi_passage
  context:
    - &grades |
      Silawari Foods Co., Ltd. grade structure (2026 revision)

      The company has merged head office and factory grades into one structure, used as the reference for benefits and promotion.

      | Grade | Positions | Position allowance (baht/month) |
      |---|---|---|
      | S1 | Production worker, warehouse worker | None |
      | S2 | Officer, technician | None |
      | S3 | Shift leader, engineer, senior officer | 2,000 |
      | S4 | Section manager | 5,500 |
      | S5 | Department manager, plant manager | 9,000 |

      Promotions are considered once a year and take effect on 1 April. Nominees must have been in their current grade for at least 2 years and have a latest annual rating of B or better. Promotion to S4 or S5 also requires passing an interview with the personnel committee.

      Anyone acting in a higher position for more than 60 days receives that position's allowance instead of their own, but all other benefits remain those of their own grade.
    - *leave
    - *travel
  question: "I'm an engineer going to inspect a supplier's factory in Lampang for 3 days and 2 nights, travel days included. What's the most I can claim for per diem and accommodation together?"
  reference: "Up to 3,800 baht (an engineer is grade S3: 400 baht per diem for 3 days and up to 1,300 baht for 2 nights)."
  answerable: true

- id: hr-multi_passage-2
  domain: hr
  scenario: multi_passage
  context:
    - *travel
    - &medical |
      From: hr@silawari.example
      To: All employees
      Subject: Group insurance and medical benefits for 2026

      Hello everyone,

      HR has renewed our group insurance. Cover runs from 1 January to 31 December 2026, with plans set by grade.

      Plan 1 (S1-S2): outpatient 800 baht a visit, room 2,000 baht a day, dental 1,500 baht a year
      Plan 2 (S3): outpatient 1,200 baht a visit, room 3,000 baht a day, dental 2,500 baht a year
      Plan 3 (S4-S5): outpatient 2,000 baht a visit, room 4,500 baht a day, dental 4,000 baht a year

      Every plan allows 1 outpatient visit a day, up to 30 a year. Anything above the limit is paid by the employee. At a network hospital, just show your e-card and national ID; there is no need to pay up front. Outside the network, please send the original receipt and medical certificate to HR within 45 days.

      This year, for the first time, you can buy extra cover for your family. The annual premium is 6,200 baht for a spouse and 4,800 baht per child. Parents can be enrolled too, and we will announce their premium later. If you are interested, please return the form by 30 January.

      Human Resources, Silawari Foods
    - *grades
  question: "I'm a senior officer and have been acting section manager for 4 months. If an outpatient visit costs 1,700 baht, how much do I pay myself after the group insurance?"
  reference: "500 baht. While acting, you keep the benefits of your own grade, S3, whose outpatient limit is 1,200 baht a visit."
  answerable: true

- id: hr-multi_passage-3
  domain: hr
  scenario: multi_passage
  context:
    - *time_app
    - *provident_fund
    - *store_allowances
  question: "I'm full-time at a Kingmek store. Last month my attendance bonus was 500. This month I had no absence or leave, but one day I clocked in 4 minutes after my shift started; every other day I was on time. What will this month's attendance bonus be?"
  reference: "700 baht. The 4 minutes fall within the 5-minute grace period, so you were not late and this is your second consecutive month."
  answerable: true

- id: hr-near_miss-1
  domain: hr
  scenario: near_miss
  context:
    - *leave
  question: "I've worked here 4 years and plan to go on the Hajj next year. How many days of paid leave does the company give for that?"
  answerable: false

- id: hr-near_miss-2
  domain: hr
  scenario: near_miss
  context:
    - *store_allowances
  question: "How much night shift allowance do part-timers get per night?"
  answerable: false

- id: hr-near_miss-3
  domain: hr
  scenario: near_miss
  context:
    - *medical
  question: "If I add my husband to the group insurance, is the 6,200 baht premium deducted from my salary in one go, or over how many instalments can it be spread?"
  answerable: false

- id: hr-follow_up_near_miss-1
  domain: hr
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "How much is the referral bonus if I bring in a friend for Sales?"
    - role: assistant
      content: "For Sales it's 9,000 baht at every level."
  context:
    - *referral
  question: "I've got another one who's a Senior UX Designer. How much would I get for them?"
  answerable: false

- id: hr-follow_up_near_miss-2
  domain: hr
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "Does the company sponsor master's degrees? How long do I have to stay on afterwards?"
    - role: assistant
      content: "Yes, up to 180,000 baht for a part-time master's, and you commit to staying for 24 months after graduating."
    - role: user
      content: "There's sponsorship for bootcamps too, right?"
    - role: assistant
      content: "Yes, the company sponsors up to 70,000 baht."
  context:
    - *learning
  question: "How many months do I have to stay for that one?"
  answerable: false

- id: hr-follow_up_near_miss-3
  domain: hr
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "I need a salary certificate in English for a visa application. How many days does it take?"
    - role: assistant
      content: "An English one takes 4 working days. You can request it from the Documents menu in the KM Time app."
  context:
    - *time_app
  question: "And how many times a month can I request one?"
  answerable: false

- id: hr-empty_context-1
  domain: hr
  scenario: empty_context
  question: "How many months' bonus is Silawari Foods paying this year, and on what date does it reach our accounts?"
  answerable: false

- id: hr-empty_context-2
  domain: hr
  scenario: empty_context
  question: "What percentage discount do Kingmek Retail staff get in the stores?"
  answerable: false

- id: hr-empty_context-3
  domain: hr
  scenario: empty_context
  question: "Hello, I start at Nexlada next Monday. What time should I report on my first day, and to which floor?"
  answerable: false
