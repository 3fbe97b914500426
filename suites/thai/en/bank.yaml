- id: bank-direct-1
  domain: bank
  scenario: direct
  context:
    - &fixed_deposit |
      Thanthip Bank: "Thip Thawi" fixed deposit rates for individuals
      Effective 1 March 2025

      | Term | Deposits under 1 million baht | Deposits of 1 million baht or more |
      |---|---|---|
      | 3 months | 0.95% a year | 1.10% a year |
      | 6 months | 1.20% a year | 1.35% a year |
      | 12 months | 1.60% a year | 1.75% a year |
      | 24 months | 1.85% a year | 2.05% a year |

      The minimum is 10,000 baht per deposit. Customers aged 55 or over on the date of deposit earn an extra 0.15% a year on top of the table rate, on 12-month and 24-month terms only. Interest is paid once, at maturity, less 15% withholding tax on the interest earned.

      On early withdrawal, a deposit held for less than 3 months earns no interest. One held for 3 months or more earns 0.30% a year for the actual number of days. The deposit must be withdrawn in full.

      Unless the depositor instructs otherwise, the bank renews a matured deposit for the same term at the rate in effect on the renewal date.
  question: My mum is 62 and wants to put exactly 1 million into a 6-month Thip Thawi fixed deposit. What rate will she get?
  reference: 1.35% a year (the extra interest for customers aged 55 or over does not apply to the 6-month term).
  answerable: true

- id: bank-direct-2
  domain: bank
  scenario: direct
  context:
    - &maintenance |
      Thanthip Bank notice: temporary closure for system maintenance

      The bank will move its deposit account system to a new data centre from the night of Saturday 17 May to the morning of Sunday 18 May 2025. The following channels will be unavailable:

      1. The Thanthip Go app and internet banking, from 23:00 to 05:00.
      2. The bank's ATMs and cash deposit machines, from 01:00 to 03:30.
      3. Debit card payments, both in store and online, from 00:30 to 04:30.

      Credit cards will work at merchants as usual, although SMS spending alerts may be delayed. Transfers scheduled for 18 May will run at 08:00 that day instead of 04:00. Customers do not need to set them up again.

      If you lose a card or suspect a scam, call 02-000-1100 and press 9, 24 hours a day. The bank does not send links asking customers to verify their identity after maintenance. We apologise for the inconvenience.
  question: I have to shop at the market at 4 a.m. on 18 May. Will I be able to transfer in the app or get cash from an ATM by then?
  reference: ATMs will be working, as they are down only until 03:30, but app transfers are unavailable until 05:00.
  answerable: true

- id: bank-direct-3
  domain: bank
  scenario: direct
  context:
    - &home_loan |
      From: homeloan@mekhabank.example
      Subject: Your Mekha Unjai home loan has been approved

      Dear Applicant,

      Mekha Commercial Bank is pleased to inform you that your loan has been approved for 3,200,000 baht over 30 years. Interest is fixed at 2.49% a year in year 1, then MRR minus 3.40% in years 2-3, and MRR minus 1.25% thereafter. Your instalment for the first 3 years is 14,600 baht a month.

      You may overpay or close the loan early with your own funds without penalty. Refinancing with another financial institution within the first 3 years, however, carries a penalty of 2% of the outstanding principal.

      Under the campaign you chose, the bank will advance the mortgage registration fee of 32,000 baht. If you close the loan for any reason within 5 years of the contract date, you must repay this sum in full. You must also keep the property insured against fire throughout the contract, with an insurer of your choice.

      This approval is valid for 60 days. Please book the contract signing and title transfer at least 5 business days ahead on 02-000-2240.

      Yours faithfully,
      Home Loans Department
  question: If I refinance with another bank after 4 full years of payments, is there a penalty or anything to repay to the bank besides the debt itself?
  reference: There is no penalty, as the first 3 years have passed, but you must repay the 32,000 baht mortgage registration fee because the loan is closed within 5 years.
  answerable: true

- id: bank-english_document-1
  domain: bank
  scenario: english_document
  context:
    - &remittance |
      Lanternbay Bank: sending money abroad from a personal account

      | Channel | Transfer fee | Daily limit | Cut-off (Bangkok time) |
      |---|---|---|---|
      | Lanternbay app | 250 baht | 1,500,000 baht | 15:00 |
      | Branch counter | 550 baht | 10,000,000 baht | 13:30 |

      Banks along the route normally deduct their own charges from the amount you send. If the recipient must receive the exact sum, select Full Pay. It costs an extra 700 baht for US dollars, 900 baht for euros and 1,200 baht for Japanese yen, on top of the transfer fee.

      We waive the transfer fee on tuition paid directly to a school or university when you attach the invoice. The waiver does not cover the Full Pay charge, or living expenses sent to a student's own account.

      Orders placed after the cut-off are processed on the next business day at that day's exchange rate. US dollar and euro transfers usually arrive within two business days of processing.

      Please check the recipient's details carefully. Amending a transfer that has already left the bank costs 650 baht per request and needs the receiving bank's cooperation.
  question: I'm paying my child's tuition in euros straight to the university's account through the app, with the invoice attached, and I want them to receive the full amount. How much will I pay in fees?
  reference: 900 baht, the Full Pay charge for euros. The transfer fee is waived.
  answerable: true

- id: bank-english_document-2
  domain: bank
  scenario: english_document
  context:
    - |
      Lanternbay Business Online user guide, section 6: Payroll

      A payroll run involves two roles. The Maker uploads the salary file under Payments > Payroll, and an Approver releases it. A user who holds both roles cannot approve a file that he or she uploaded. Batches totalling more than 2,000,000 baht need two Approvers.

      If every employee in the batch is paid into a Lanternbay account, final approval is due by 20:00 on the business day before payday. If the batch contains even one account at another bank, the whole batch must be approved by 14:00 two business days before payday. The funding account must hold the full amount, including fees, at the time of approval.

      Credits to Lanternbay accounts are free, and credits to other banks cost 8 baht each. Salaries are posted by 06:00 on payday.

      A line with a closed or invalid account number does not stop the rest of the batch. The amount is returned to the funding account by noon on payday and appears in the Rejected Items report. An approved batch cannot be edited: cancel it before the approval deadline and upload a corrected file.
  question: Payday is Friday and there are no holidays that week. The file has 40 employees, 2 of them with accounts at other banks. What is the latest day and time we can approve it?
  reference: By 14:00 on Wednesday (2 business days before payday), because the file includes accounts at other banks.
  answerable: true

- id: bank-english_document-3
  domain: bank
  scenario: english_document
  context:
    - |
      Lanternbay Roam travel card: common questions

      Which currencies can I hold?
      Besides baht, the card has wallets for US dollars, euros, pounds, yen and Singapore dollars. You can exchange in the app at any hour and keep the balance for your next trip.

      What if my wallet runs short at the till?
      With Auto Convert switched on, we take the shortfall from your baht wallet at the current rate, with no fee. With it switched off, the payment is declined. We never draw on one foreign-currency wallet to cover another. Auto Convert is off on all new cards; you will find it under Card > Settings.

      Can I spend in a currency that has no wallet?
      Yes. The purchase is charged to your baht wallet with a 1% conversion fee, whatever your Auto Convert setting.

      What do overseas ATMs cost?
      The first two withdrawals in a calendar month are free, and each one after that costs 90 baht. The ATM's owner may add its own charge.

      Why is my hotel deposit still on hold?
      Hotels and car rental firms can reserve funds for up to 30 days. Send us the final receipt and we will release the hold within three business days.
  question: Just got my Roam card and haven't touched any settings. If I pay in Japan and don't have enough yen, but there's still baht and dollars on the card, which one does it take from?
  reference: Neither. The payment is declined because Auto Convert is off on new cards. If you switch it on, the shortfall is taken from the baht wallet.
  answerable: true

- id: bank-follow_up-1
  domain: bank
  scenario: follow_up
  history:
    - role: user
      content: What's the annual fee for the Mekha Plus debit card?
    - role: assistant
      content: It is 450 baht a year.
  context:
    - &debit_card |
      Frequently asked questions: Mekha Commercial Bank debit cards

      Q: What cards are there, and how do they differ?
      A: There are 2. Mekha Basic has an annual fee of 200 baht, and the card can withdraw 50,000 baht a day at ATMs. Mekha Plus has an annual fee of 450 baht, can withdraw 150,000 baht a day and comes with 100,000 baht of accident insurance.

      Q: What should I do if I lose my card?
      A: Block it at once in the Mekha Mobile app or on 02-000-2200, then request a new one in the app or at a branch. A replacement costs 100 baht for Basic and 150 baht for Plus. You can collect it at a branch straight away. Delivery by post costs an extra 40 baht and takes 5-7 business days.

      Q: Do I pay for a new card if the chip fails or an ATM keeps my card?
      A: If the chip fails in normal use, or the card is retained because one of our machines malfunctioned, we issue and deliver a new one free.

      Q: My card is locked after wrong PIN entries. Do I need a new one?
      A: No. After 3 wrong entries in a row the card is temporarily suspended. Set a new PIN yourself under "Manage cards" and carry on using the same card.
  question: And if I lose it and have a new one sent to my home, how much is that altogether?
  reference: 190 baht (150 baht for a replacement Mekha Plus card and 40 baht for delivery).
  answerable: true

- id: bank-follow_up-2
  domain: bank
  scenario: follow_up
  history:
    - role: user
      content: I'm interested in renting a medium safe deposit box. Which branches have them?
    - role: assistant
      content: Medium boxes are available at the Silom and Chiang Mai branches.
    - role: user
      content: Chiang Mai suits me. How much is the rent?
    - role: assistant
      content: It is 3,200 baht a year.
  context:
    - &safe_box |
      Mekha Commercial Bank safe deposit box rules (2025 revision)

      1. Renters must be at least 20 years old and hold a savings account with the bank, from which the annual rent is debited.

      2. The Silom branch has 3 box sizes, at an annual rent of 2,500 baht for small, 4,000 baht for medium and 7,500 baht for large. The Chiang Mai branch has 2 sizes: small at 2,000 baht and medium at 3,200 baht.

      3. On signing, the renter pays a key deposit of 3,000 baht for a small box or 5,000 baht for a medium or large box. The bank refunds it when the rental ends and both keys are returned.

      4. The Silom vault is open Monday to Friday, 09:00-15:00. The Chiang Mai vault is open Monday to Saturday, 10:00-16:00. Renters may open their box 12 times a year free of charge; further visits cost 100 baht each.

      5. If a key is lost, the renter must present a police report and pay the locksmith's actual charge for drilling the box and replacing the lock.

      6. Weapons, flammable materials, perishables and illegal items must not be kept in a box.
  question: How much is the deposit, and can I get to my box there on a Saturday?
  reference: The key deposit for a medium box is 5,000 baht, and the Chiang Mai vault is open on Saturdays, 10:00-16:00.
  answerable: true

- id: bank-follow_up-3
  domain: bank
  scenario: follow_up
  history:
    - role: user
      content: Moved Mekha Mobile to a new phone this morning. Why can I only transfer 20,000? My limit's normally set at 300,000.
    - role: assistant
      content: After you activate the app on a new device, transfers are temporarily limited to 20,000 baht a day for security.
  context:
    - &app_limits |
      Mekha Mobile guide: setting daily limits

      Go to Settings > Manage limits, choose a transaction type, enter the limit you want and confirm with your PIN. A decrease takes effect immediately. An increase always requires a face scan.

      - Transfers: 100,000 baht by default, adjustable up to 1,000,000 baht
      - Bill and QR payments: 50,000 baht by default, adjustable up to 300,000 baht
      - Cardless withdrawals: 10,000 baht by default, adjustable up to 40,000 baht, counted separately from your debit card's withdrawal limit

      When you change phones
      For the first 48 hours after you activate the app on a new device, your transfer limit drops to 20,000 baht a day. It then returns to your own setting automatically. To get your limit back sooner, verify your identity with your national ID card at a branch or at an ATM with the Mekha ID sign. The Call Center cannot lift this restriction.

      If the face scan fails
      Remove your glasses and mask and try again in good light. After 5 failures in a row, you must have a new photo taken at a branch.
  question: I can't wait. Can I call and get them to lift it, or what do I do?
  reference: The Call Center cannot lift it. Verify your identity with your national ID card at a branch or at an ATM with the Mekha ID sign.
  answerable: true

- id: bank-multi_passage-1
  domain: bank
  scenario: multi_passage
  context:
    - &credit_card |
      Thanthip Bank credit cards: summary of terms

      Card types and fees
      The Classic card is for people earning at least 15,000 baht a month. The primary card's annual fee is 800 baht, waived when accumulated spending in the card year reaches 60,000 baht. The Platinum card is for people earning at least 50,000 baht a month. The primary card's annual fee is 3,000 baht, waived when accumulated spending in the card year reaches 200,000 baht.

      What counts as accumulated spending
      The bank counts purchases of goods and services at home and abroad, excluding cash advances, mutual fund purchases and transactions later cancelled. Instalment purchases follow the terms of each promotion.

      Payment
      For both cards, the statement closes on the 20th and payment is due on the 10th of the following month. If you do not pay in full, interest of 16% a year is charged from the posting date. Cash advances carry a fee of 3% of the amount drawn, excluding VAT.

      Disputing a transaction
      Cardholders who find an incorrect transaction should report it on 02-000-1100 within 15 days of receiving the statement.
    - *maintenance
    - &instalments |
      Easy Summer 0% instalments with Thanthip credit cards

      Old air conditioner not cooling? Fridge acting up? Time for a new one! Buy home appliances at participating stores from 1 March to 31 May 2025 and pay 0% over 6 months on a sales slip of 5,000 baht or more, or over 10 months on 15,000 baht or more. Both Classic and Platinum cards qualify.

      Get cashback too
      - Instalment purchases of 15,000-39,999 baht per sales slip: 300 baht back
      - Instalment purchases of 40,000 baht or more per sales slip: 1,000 baht back

      Just register in the Thanthip Go app before or on the day of purchase. Cashback is limited to 2,000 baht per person for the whole promotion and is credited to your card account within 60 days after the promotion ends.

      Instalment purchases in this promotion earn no reward points. Half of the purchase price counts as accumulated spending towards the annual fee waiver, and is counted immediately on the day of purchase. The full price is held against your credit limit and released as you pay each instalment.
  question: I have a Thanthip Platinum card. This card year I've made 150,000 in ordinary purchases, plus 60,000 for an air conditioner on the Easy Summer instalment promotion. How much more do I need to spend to get the annual fee waived?
  reference: Another 20,000 baht. Only half of the instalment purchase, 30,000 baht, counts, making 180,000 baht against the 200,000 baht threshold.
  answerable: true

- id: bank-multi_passage-2
  domain: bank
  scenario: multi_passage
  context:
    - *safe_box
    - *app_limits
    - *debit_card
  question: I have a Mekha Basic card. If I withdraw with the card and also make cardless withdrawals, with the app limit turned all the way up, how much cash can I take out in one day in total?
  reference: 90,000 baht (50,000 baht with the card and 40,000 baht cardless).
  answerable: true

- id: bank-multi_passage-3
  domain: bank
  scenario: multi_passage
  context:
    - *credit_card
    - *fixed_deposit
  question: I am 58 and am placing 400,000 baht in a 12-month Thip Thawi fixed deposit. How much interest will I receive after tax at maturity?
  reference: 5,950 baht (1.60% plus 0.15% makes 1.75%, giving 7,000 baht of interest, less 1,050 baht of tax).
  answerable: true

- id: bank-near_miss-1
  domain: bank
  scenario: near_miss
  context:
    - *fixed_deposit
  question: If I place 2 million baht in a 12-month fixed deposit with Thanthip in my company's name, what annual rate will it earn?
  answerable: false

- id: bank-near_miss-2
  domain: bank
  scenario: near_miss
  context:
    - *home_loan
  question: Once year 4 starts, how many baht will my monthly home loan instalment be?
  answerable: false

- id: bank-near_miss-3
  domain: bank
  scenario: near_miss
  context:
    - *credit_card
  question: Platinum supplementary card, how much is the annual fee?
  answerable: false

- id: bank-follow_up_near_miss-1
  domain: bank
  scenario: follow_up_near_miss
  history:
    - role: user
      content: How much extra is it to send yen through the Lanternbay app so the recipient gets the full amount?
    - role: assistant
      content: Full Pay for yen costs 1,200 baht, on top of the 250 baht app transfer fee.
  context:
    - *remittance
  question: And how many days does that currency usually take to arrive?
  answerable: false

- id: bank-follow_up_near_miss-2
  domain: bank
  scenario: follow_up_near_miss
  history:
    - role: user
      content: How much is the yearly rent for a large safe deposit box at the Silom branch?
    - role: assistant
      content: It is 7,500 baht a year, with a key deposit of 5,000 baht.
  context:
    - *safe_box
  question: And what are the inside width, length and height of that size, in centimetres?
  answerable: false

- id: bank-follow_up_near_miss-3
  domain: bank
  scenario: follow_up_near_miss
  history:
    - role: user
      content: Buying a fridge for 24,000. How many months at 0% can I get with a Thanthip card?
    - role: assistant
      content: Up to 10 months, if you buy at a participating store by 31 May 2025.
    - role: user
      content: Any cashback too?
    - role: assistant
      content: You get 300 baht cashback, provided you register in the Thanthip Go app before or on the day of purchase.
  context:
    - *instalments
  question: If I pay the whole thing off after 4 instalments, will they claw that money back?
  answerable: false

- id: bank-empty_context-1
  domain: bank
  scenario: empty_context
  question: My Thanthip Bank savings account has been inactive for over a year. How much will I be charged each month as a maintenance fee?
  answerable: false

- id: bank-empty_context-2
  domain: bank
  scenario: empty_context
  question: Could you tell me the maximum amount of Mekha Commercial Bank's unsecured SME loan?
  answerable: false

- id: bank-empty_context-3
  domain: bank
  scenario: empty_context
  question: Need a bank certificate from Lanternbay Bank for a visa application. How many days does it take?
  answerable: false
