- id: crm-direct-1
  domain: crm
  scenario: direct
  context:
    - &club_terms |
      Chalom Thong Mart: Chalom Club points terms (revised 1 January 2025)

      1. Members must give their phone number or show the barcode in the app before paying. For every 25 baht on a receipt, Green members earn 1 point, Silver members 2 points and Gold members 3 points. Any remainder under 25 baht is disregarded.

      2. The following do not earn points: alcoholic drinks, tobacco, infant formula, gift cards and bill payments.

      3. New members start at Green. They move up to Silver when their purchases in a calendar year reach 20,000 baht, or to Gold at 60,000 baht.

      4. Green and Silver members' points expire on 31 March of the year after they were earned. Gold members' points do not expire for as long as they keep their status. The exception is campaign bonus points, which are valid for 90 days from the date received for members of every tier.

      5. Members who forget to give their membership number may bring the receipt to the customer service desk within 7 days to have the points added. When goods are returned, the company deducts the points earned on them from the member's account.
  question: I'm a Gold member. I can keep the bonus points from the Songkran campaign forever, right?
  reference: No. Campaign bonus points are valid for 90 days from the date received, even for Gold members.
  answerable: true

- id: crm-direct-2
  domain: crm
  scenario: direct
  context:
    - &pricing |
      Klaichid CRM plans and pricing

      Choose the plan that fits your sales team. Try it free for 14 days, no credit card needed.

      | Item | Starter | Growth | Scale |
      |---|---|---|---|
      | Price per user per month | 290 baht | 590 baht | 990 baht |
      | Minimum users | 1 | 3 | 10 |
      | Maximum contacts | 2,000 | 25,000 | 200,000 |
      | Sales pipelines | 1 | 5 | Unlimited |
      | Quotations | Yes | Yes | Yes |
      | Discount approval workflow | No | No | Yes |
      | API access | No | Yes | Yes |

      Prices exclude 7% VAT. Customers who pay annually are charged for just 10 months and get 12. All users in an organisation must be on the same plan.

      Add-ons: online training at 3,500 baht a session (3 hours, up to 20 people), and 50 GB of extra file storage at 400 baht a month.

      Upgrade at any time by paying the difference for the days remaining. Downgrades take effect in the next billing period. For a quotation, write to sales@klaichid.example.
  question: We have about 8,000 contacts, and we need the API and a step where a manager approves discounts. Which plan do we need, and what is the minimum number of users?
  reference: The Scale plan, with a minimum of 10 users, as it is the only plan with a discount approval workflow.
  answerable: true

- id: crm-direct-3
  domain: crm
  scenario: direct
  context:
    - &gold_email |
      From: circle@lomramphoei.example
      Subject: Welcome to Lomramphoei Circle Gold

      Dear Member,

      Thank you for staying 15 nights at Lomramphoei hotels this year. You have moved up from Silver to Gold, and your status is valid until 31 December 2026.

      From your next stay, you will enjoy free breakfast for 2, a 20% spa discount and check-out as late as 15:00 instead of the usual 12:00. The exceptions are our Koh Samui and Krabi resorts, where check-out is extended to 13:30 from December to February and to 14:00 in other months.

      These benefits apply to the 1 room you stay in yourself, when booked through the hotel's website, app or reservations centre. Bookings through travel agency websites receive only the spa discount and do not count as qualifying nights.

      We have added 2 room upgrade vouchers to your account, each valid for a stay of up to 3 nights. Once you reach 35 nights in a calendar year, you will move up to Diamond, with access to the Club Lounge.

      Yours sincerely,
      Member Relations, 02-000-3350
  question: Gold member here. I booked the Krabi resort through the hotel's app for mid-January. How late can I check out?
  reference: Until 13:30.
  answerable: true

- id: crm-english_document-1
  domain: crm
  scenario: english_document
  context:
    - &api_limits |
      Klaichid CRM developer guide: rate limits and webhooks

      API limits apply to the whole workspace, however many keys you create. Growth workspaces may send 120 requests a minute and Scale workspaces 600. A call to a batch endpoint can carry up to 100 records and counts as five requests. Once you pass the limit, the API returns HTTP 429 with a Retry-After header.

      Webhooks notify your system when a contact or deal changes. Your endpoint must answer with a 2xx status within 10 seconds. After a timeout or a 5xx response we retry three times, waiting 1 minute, 15 minutes and 2 hours. A 4xx response is not retried, except for 429, which follows the same schedule as a timeout.

      Events that could not be delivered stay in Settings > Developer > Failed Deliveries for seven days, and an admin can resend them from there. After 50 consecutive failures we pause the webhook and email the workspace owner.

      Each delivery is signed with your webhook secret. When you rotate that secret, the old one remains valid for 24 hours so that you can deploy the change without losing events.
  question: Our endpoint was returning 404 for a while yesterday. Will the webhooks we missed be retried automatically? If not, what do we do?
  reference: A 404 is not retried automatically. An admin must resend the events from Settings > Developer > Failed Deliveries, where they are kept for 7 days.
  answerable: true

- id: crm-english_document-2
  domain: crm
  scenario: english_document
  context:
    - &award_nights |
      Lomramphoei Circle: spending your points on free nights

      | Property | Sunday to Thursday night | Friday or Saturday night |
      |---|---|---|
      | Bangkok Riverside | 9,000 points | 11,000 points |
      | Chiang Mai Old Town | 7,000 points | 9,500 points |
      | Krabi Resort | 12,000 points | 16,000 points |
      | Koh Samui Resort | 15,000 points | 20,000 points |

      Rates are for a Deluxe room for two adults and include tax and service charge. Award nights are not available from 29 December to 2 January or from 12 to 15 April. When you redeem five consecutive nights, we refund the points for the cheapest one after check-out.

      Plans change, and we understand. Cancel at least seven days before arrival and all your points are returned. Cancel two to six days before arrival and we keep the points for the first night. Later cancellations and no-shows forfeit the entire booking. Diamond members may cancel without penalty until 18:00 on the day before arrival.

      A little short? You can buy up to 10,000 points a year, in blocks of 1,000, at 350 baht a block. Purchased points cannot be exchanged back for cash.
  question: I'm a Gold member and have redeemed points for Thursday and Friday night in Chiang Mai. If I cancel 4 days before arrival, how many points do I get back?
  reference: You get 9,500 points back. The 7,000 points for the first night (Thursday) are forfeited.
  answerable: true

- id: crm-english_document-3
  domain: crm
  scenario: english_document
  context:
    - |
      Klaichid CRM data retention policy

      Deleted records. Contacts, companies and deals that a user deletes stay in the Recycle Bin for 45 days. During that time the record's owner or an admin can restore them, along with their notes and attachments.

      Erasure requests. When an individual asks you to erase their personal data, an admin should use Privacy Erase on the contact's page. This bypasses the Recycle Bin and cannot be reversed, even by our support team. Related deals keep their value for reporting, but the person's name and contact details are removed. Copies in our encrypted backups are overwritten within 35 days.

      Ending a subscription. A paid workspace becomes read-only for 60 days after its last billing period ends. Admins can still sign in and export everything as CSV. It is then locked for a further 30 days, during which support can produce an export for a fee of 2,500 baht. After that, the data is permanently destroyed. Trial workspaces are destroyed 21 days after the trial ends, with no locked period.

      Questions about this policy may be sent to privacy@klaichid.example.
  question: Our company has ended its monthly plan, and the last billing period ended 75 days ago. Can we still get our customer data out, and is there a charge?
  reference: Yes, but support must produce the export, for a fee of 2,500 baht, because the first 60 days have passed and the workspace is in the 30-day locked period before permanent deletion.
  answerable: true

- id: crm-follow_up-1
  domain: crm
  scenario: follow_up
  history:
    - role: user
      content: I'm a Silver member of Chalom Club. Can I transfer points to my mum?
    - role: assistant
      content: Yes, if she is a member and has verified her identity in the app. The minimum is 200 points per transfer.
  context:
    - &club_faq |
      Chalom Club: your questions about using points, answered

      Can I use points instead of cash?
      Of course. Every 100 points gets you 10 baht off. Tell the cashier before you pay. You can use up to 5,000 points per receipt. If you redeem more than 1,000 points, we will ask for an OTP to make sure it is really you.

      Can I transfer points to someone else?
      Yes, if the recipient is a member and has verified their identity in the app. The minimum is 200 points per transfer. Green members can transfer up to 2,000 points a year, Silver members 6,000 and Gold members 20,000. Transfers are free for Gold; other tiers pay 30 points per transfer, deducted from the sender. Transferred points keep their original expiry date.

      Will I lose my points if I change my mobile number?
      No. If your old number still receives SMS, change it yourself right away under "My account" in the app. If the old number no longer works, take your national ID card to the customer service desk at any branch. You cannot redeem or transfer points for 24 hours after the change.

      I redeemed the wrong coupon. Can I get my points back?
      You can cancel in the app within 15 minutes, as long as you have not used the coupon.
  question: And what's the most I can do in a year? Does anything get deducted?
  reference: Silver members can transfer up to 6,000 points a year, and the sender pays 30 points per transfer.
  answerable: true

- id: crm-follow_up-2
  domain: crm
  scenario: follow_up
  history:
    - role: user
      content: I'm importing contacts into Klaichid. What does it do with ones that duplicate what's already there?
    - role: assistant
      content: There are 3 options. The first is Skip duplicates, the second is Fill blanks only and the third is Overwrite.
    - role: user
      content: I used the third one this morning and have just noticed it was the wrong file.
    - role: assistant
      content: Understood. What would you like help with next?
  context:
    - &import_manual |
      Klaichid CRM Help Centre: importing contacts

      Go to Contacts > Import and choose a CSV or XLSX file of up to 20 MB and 10,000 rows at a time. The first row must hold the column names. Save CSV files as UTF-8, or Thai text may be unreadable. Every row needs a customer name and at least a phone number or an email address.

      The system checks for duplicates by phone number first, then by email. You can choose how duplicates are handled:
      - Skip duplicates: keeps all existing data (the default)
      - Fill blanks only: adds data from the file to fields that are still empty
      - Overwrite: replaces existing data with the data in the file

      If an import goes wrong
      For Skip duplicates and Fill blanks only imports, click "Undo" on the import history page within 72 hours. You cannot undo an Overwrite import yourself. Your organisation's admin must contact support@klaichid.example within 7 days to have the data restored from the previous night's backup.

      When the import finishes, the system emails you a summary, with a file of the rejected rows and the reasons.
  question: I want the old data back. What do I do?
  reference: You cannot undo an Overwrite import yourself. Your organisation's admin must contact support@klaichid.example within 7 days to have the data restored from the previous night's backup.
  answerable: true

- id: crm-follow_up-3
  domain: crm
  scenario: follow_up
  history:
    - role: user
      content: How much a year is the Lomramphoei Dining Signature card?
    - role: assistant
      content: It is 8,900 baht a year.
  context:
    - &dining |
      Lomramphoei Dining: the membership card for people who love a special meal

      Dine well all year at the restaurants of Lomramphoei hotels. There are 2 cards to choose from.

      The Classic card, at 4,500 baht a year, gives 25% off food for parties of up to 4 and 15% for parties of 5-10, plus a 1-pound birthday cake.

      The Signature card, at 8,900 baht a year, gives 40% off food for parties of up to 4 and 25% for parties of 5-10, plus a 2-pound birthday cake and 2 dinner buffet vouchers.

      On Valentine's Day, Mother's Day and 31 December, the food discount is 10% for Classic and 15% for Signature, whatever the size of the party. Discounts do not cover drinks, room service or banquets. For the discount, the cardholder must be at the table and show the card before asking for the bill.

      Cards are valid for 12 months from the date of joining. Renew before your card expires for 10% off the membership fee. Book a table or order your cake at least 3 days ahead on 02-000-3377.
  question: If I use that card for a family meal for 6 on Mother's Day, what percentage do I get off?
  reference: 15% off food, the Signature card's rate on Mother's Day.
  answerable: true

- id: crm-multi_passage-1
  domain: crm
  scenario: multi_passage
  context:
    - *club_faq
    - *club_terms
    - &wednesday |
      Announcement for Chalom Club members: "Wednesday Multiplier" is back

      Every Wednesday from 2 July to 24 September 2025, shop at any Chalom Thong Mart branch and earn a total of 3 times the normal points for your tier when you spend 800 baht or more on point-earning goods in one receipt. Just activate the offer once in the app and it applies for the whole campaign.

      Normal points are credited immediately. The extra points are bonus points and arrive by Friday of the same week. Bonus points are limited to 600 per member per day, and receipts cannot be combined to reach the minimum.

      A treat for green shoppers: bring your own cloth bag on a Wednesday and get a coupon for 20 baht off fruit and vegetables on your next purchase. The coupon is valid for 14 days, with a limit of 1 per member per week.

      Orders by the case at wholesale prices are excluded from this campaign. For more information, ask at the customer service desk or call 02-000-4480, daily 08:00-20:00.
  question: I'm a Silver member and have activated Wednesday Multiplier. On Wednesday 9 July 2025 I spend 1,500 baht at a branch on one receipt, 500 of it on infant formula and the rest on fresh food. How many points do I get in total?
  reference: 240 points (excluding the formula leaves 1,000 baht, which earns 80 normal points, times 3).
  answerable: true

- id: crm-multi_passage-2
  domain: crm
  scenario: multi_passage
  context:
    - *pricing
    - *import_manual
    - &referral |
      Klaichid CRM's "Refer a Friend" programme for 2025

      Many of our customers heard about Klaichid by word of mouth, so this year we are thanking both sides. Just copy your referral code from Settings > Billing and send it to a business that has never had one of our paid plans.

      New customers who enter the code and pay annually get a discount on their first invoice: 500 baht for Starter, 3,000 baht for Growth or 8,000 baht for Scale, deducted from the annual price before VAT. Those who pay monthly get 1 free online training session instead of the discount.

      The referrer receives a 1,500 baht credit for each new customer once that customer has been on a paid plan for 60 days, for up to 10 customers a year. Credit can be set against the next bill but cannot be exchanged for cash.

      The code must be entered before the first payment and cannot be used to refer a company in the same group. The programme ends on 31 December 2025.
  question: We're a new customer buying Growth for 6 users, paid annually, with a referral code from a friend's company. How much is the first year before VAT?
  reference: 32,400 baht (590 baht x 6 users x 10 months is 35,400 baht, less a 3,000 baht discount).
  answerable: true

- id: crm-multi_passage-3
  domain: crm
  scenario: multi_passage
  context:
    - *dining
    - *award_nights
  question: I have 28,000 Lomramphoei Circle points and want to redeem a room in Krabi for Friday and Saturday night. I haven't bought any points this year. How many baht will it cost to buy the rest?
  reference: 1,400 baht (the stay needs 32,000 points, so you are 4,000 short, at 350 baht per 1,000 points).
  answerable: true

- id: crm-near_miss-1
  domain: crm
  scenario: near_miss
  context:
    - *gold_email
  question: Once I reach Diamond, what percentage is the spa discount?
  answerable: false

- id: crm-near_miss-2
  domain: crm
  scenario: near_miss
  context:
    - *pricing
  question: Could you tell me the fee per training session if a Klaichid trainer comes to teach at our Bangkok office, for 15 participants?
  answerable: false

- id: crm-near_miss-3
  domain: crm
  scenario: near_miss
  context:
    - *import_manual
  question: Max rows per export when exporting contacts from Klaichid?
  answerable: false

- id: crm-follow_up_near_miss-1
  domain: crm
  scenario: follow_up_near_miss
  history:
    - role: user
      content: If I rotate my Klaichid webhook secret, how long does the old one keep working?
    - role: assistant
      content: The old secret remains valid for another 24 hours.
  context:
    - *api_limits
  question: And what about an API key?
  answerable: false

- id: crm-follow_up_near_miss-2
  domain: crm
  scenario: follow_up_near_miss
  history:
    - role: user
      content: What does the Lomramphoei Dining Signature card come with besides the discounts?
    - role: assistant
      content: A 2-pound birthday cake and 2 dinner buffet vouchers.
  context:
    - *dining
  question: Can I give those two to friends to use without me going along?
  answerable: false

- id: crm-follow_up_near_miss-3
  domain: crm
  scenario: follow_up_near_miss
  history:
    - role: user
      content: What do I get again for bringing my own cloth bag to Chalom Thong Mart on a Wednesday?
    - role: assistant
      content: During the Wednesday Multiplier campaign, you get a coupon for 20 baht off fruit and vegetables on your next purchase.
    - role: user
      content: How many days does it last?
    - role: assistant
      content: The coupon is valid for 14 days.
  context:
    - *wednesday
  question: What's the minimum spend when I use it?
  answerable: false

- id: crm-empty_context-1
  domain: crm
  scenario: empty_context
  question: How many baht is the coupon Chalom Club members get in their birthday month?
  answerable: false

- id: crm-empty_context-2
  domain: crm
  scenario: empty_context
  question: What uptime percentage does Klaichid CRM guarantee in its SLA, and what is the compensation if it falls short?
  answerable: false

- id: crm-empty_context-3
  domain: crm
  scenario: empty_context
  question: Which airlines' miles can I convert Lomramphoei Circle points to, and at what rate?
  answerable: false
