- id: tech_support-direct-1
  domain: tech_support
  scenario: direct
  context:
    - &packages |
      Lombon Fibre home internet packages for new customers who sign up by 30 June 2026

      | Package | Download/upload (Mbps) | Monthly (baht) | Contract | Equipment on loan |
      |---|---|---|---|---|
      | Lite | 300/100 | 399 | 12 months | Router |
      | Home | 500/500 | 549 | 12 months | Router |
      | Family | 1,000/500 | 749 | 24 months | Router + 1 mesh unit |
      | Creator | 1,000/1,000 | 1,090 | 24 months | Router + 2 mesh units |

      Signal not reaching every floor? Rent extra mesh units on any package for 80 baht each a month. If you need a static public IP for cameras or a server, you can add one to the Family and Creator packages for 200 baht a month.

      Installation is free and includes the first 250 metres of fibre from the distribution point to your home. Anything beyond that costs 15 baht a metre. The technician will measure the distance and tell you before starting.

      All prices include VAT. Speeds shown are maximums over a LAN cable. Check coverage at lombon.example.
  question: I want at least 500 Mbps upload and I need to be able to get a fixed IP. Which package is cheapest, and what's the monthly total?
  reference: Family, at 949 baht a month in total (749 baht for the package and 200 baht for the static IP).
  answerable: true

- id: tech_support-direct-2
  domain: tech_support
  scenario: direct
  context:
    - &outage |
      Lombon Fibre announcement: Compensation for the internet outage in Chiang Mai province

      A summer storm on 21 April 2026 brought down power poles and cut main cables in several places. Our technicians have now completed repairs in all areas. We sincerely apologise and will compensate home internet customers as follows.

      - San Sai district, down for 9 hours: 50 baht discount
      - Mae Rim district, down for 31 hours: 120 baht discount
      - Doi Saket district, down for 54 hours: 250 baht discount

      The discount comes off the May 2026 bill automatically, with no registration needed. Customers who prepay annually receive 10 extra days of service instead of a discount, the same in all three districts. Corporate customers will be compensated under their individual contracts and will hear directly from their account managers.

      Customers who bought extra mobile data during the outage can submit the receipt in the Lombon app by 15 May 2026 for a refund of the actual cost, up to 100 baht. If your service is still down, please call 02-000-5300, 24 hours a day.
  question: I live in Mae Rim and have already prepaid my internet for the year. What compensation do I get for the outage during the storm?
  reference: 10 extra days of service instead of a bill discount.
  answerable: true

- id: tech_support-direct-3
  domain: tech_support
  scenario: direct
  context:
    - &password_email |
      From: Information Technology, Thanmekha Logistics
      To: All employees
      Subject: New password and MFA rules from 1 July 2026

      Hello everyone,

      From next month, company account passwords must be at least 12 characters long and must differ from your last 5. Most employees must change theirs every 180 days, while Finance and HR must do so every 90 days.

      After 5 wrong passwords in a row, your account locks for 20 minutes and then unlocks itself. If it is locked a second time on the same day, though, it will not unlock, and you will need to call 7700 to verify your identity with our staff.

      For MFA, we are dropping SMS codes in favour of the Mekha Key app. If you are changing phones and still have the old one, you can move it yourself from the "Transfer device" menu. If the phone is lost or will not turn on, have your supervisor open a ticket to vouch for you, and IT will issue a temporary code valid for 8 hours. Warehouse staff who cannot take phones on site can collect a key-fob token from the IT room on the 2nd floor.

      Once again, IT never asks for your password by chat or phone.
  question: Got locked out for wrong passwords this morning and it's happened again this afternoon. I just wait 20 minutes like before, right?
  reference: No. A second lockout on the same day does not clear itself; call 7700 to verify your identity with the staff.
  answerable: true

- id: tech_support-english_document-1
  domain: tech_support
  scenario: english_document
  context:
    - &release_notes |
      LedgerNok Desktop 7.2 release notes (9 March 2026)

      What's new
      Bank statement import now accepts up to 20,000 rows per CSV file, up from 5,000. The limit for XLSX files is unchanged at 3,000 rows. Withholding tax certificates can now be printed in batches.

      Before you upgrade
      Version 7.2 needs a 64-bit operating system, 8 GB of memory and 2 GB of free disk space. If you are on 6.8 or later, you can install it directly. Earlier versions must first be upgraded to 6.8, and each company file opened once in that version so that it is converted. A company file saved in 7.2 can no longer be opened in older versions, so take a backup first.

      Known issues
      Thai tone marks may overlap in exported PDFs when the Classic invoice template is used. Switch to the Modern template, or turn on "Embed fonts" under Settings > Printing if you need to keep Classic. A fix is planned for 7.2.1.

      Error LN-408 can appear when two people post to the same journal at once. Nothing is lost; wait a minute and post again.

      Support for version 6.8 ends on 31 December 2026.
  question: Our office is still on LedgerNok 6.5. Can we install 7.2 straight over it, or is there something to do first?
  reference: Not directly. Upgrade to 6.8 and open each company file once in that version to convert it, then take a backup before installing 7.2.
  answerable: true

- id: tech_support-english_document-2
  domain: tech_support
  scenario: english_document
  context:
    - &vpn_guide |
      Thanmekha Logistics: remote access guide

      Use the MekhaLink VPN client to reach the warehouse system and shared drives from outside the office. Email and the HR portal work without it. The client is preinstalled on company laptops and cannot be installed on personal computers.

      Employees can stay connected for up to 10 hours before signing in again, and are disconnected after 45 minutes of inactivity. Contractors have a maximum session length of 4 hours, and their sponsoring manager must renew their access every 30 days.

      Connections from outside Thailand are blocked by default. For travel within ASEAN, submit the Overseas Access form at least 3 working days before departure, with approval from your line manager. For any other destination, submit it at least 7 working days ahead, with approval from both your line manager and the Information Security team.

      If the client stays on "Negotiating" on hotel Wi-Fi, open a browser and complete the hotel's sign-in page, then change the connection mode from Auto to TCP. If you see "Device not compliant", install pending system updates and restart the laptop before trying again.
  question: I have a meeting in Japan next month and will need the VPN. May I ask how far ahead I must apply, and who approves it?
  reference: Submit the Overseas Access form at least 7 working days ahead, with approval from both your line manager and the Information Security team.
  answerable: true

- id: tech_support-english_document-3
  domain: tech_support
  scenario: english_document
  context:
    - *release_notes
  question: Thai tone marks overlap when I save invoices as PDF. How do I fix it? I don't want to give up the Classic template.
  reference: Turn on "Embed fonts" under Settings > Printing.
  answerable: true

- id: tech_support-follow_up-1
  domain: tech_support
  scenario: follow_up
  history:
    - role: user
      content: Internet's down. The NET light is orange and the app shows E21.
    - role: assistant
      content: E21 means the service has been suspended for an overdue balance. You can pay in the app or at a counter.
  context:
    - &router |
      Lombon LB-620 router manual: Check before calling a technician

      When the internet is down, start with the lights on the front of the router.

      A flashing red LOS light means no optical signal is coming in. Check that the green connector underneath is firmly plugged in and the cable is not kinked. Never look into the end of the cable. If it keeps flashing, call a technician on 02-000-5300 straight away; there is no need to restart.

      A flashing green PON light means the router is registering with the exchange. Wait 5 minutes. If the light is still not steady, unplug the router for 30 seconds and plug it back in.

      If PON is steady but the NET light is orange, open the Lombon app to see the error code.
      - E21: service suspended for an overdue balance. It is restored within 15 minutes of paying in the app, or within 4 hours of paying at a counter.
      - E22: wrong PPPoE username or password. Tap "Fetch default settings" in the app.
      - E30: network upgrade work in your area. The router reconnects by itself when the work is done.

      Caution: holding the Reset button for more than 10 seconds returns the Wi-Fi name and password to those on the sticker underneath.
  question: Oops, totally forgot. If I pay the second way now, how long until it's back?
  reference: The internet will be restored within 4 hours of paying at a counter.
  answerable: true

- id: tech_support-follow_up-2
  domain: tech_support
  scenario: follow_up
  history:
    - role: user
      content: Our company is on LedgerNok Starter. Can we buy extra users?
    - role: assistant
      content: Starter allows 2 users, and no more can be bought.
    - role: user
      content: "OK. One more thing: where do I look for a quotation I deleted by accident?"
    - role: assistant
      content: Look under Settings > Trash.
  context:
    - &ledger_faq |
      LedgerNok accounting software help centre: Users and data

      How many users can I add?
      Starter allows 2 users, and no more can be bought. Business allows 5, with extra users at 150 baht each a month. Auditors invited with the "View only" role do not count as users. On the Firm package for accounting practices, our sales team sets the number of users to suit the team.

      I deleted a document by accident. Can I get it back?
      Yes. Go to Settings > Trash and click "Restore". Starter keeps documents in the trash for 14 days and Business for 60 days. After that they are permanently deleted, and even the support team cannot recover them.

      Why can't I edit last month's tax invoice?
      Usually because that period has been locked. Only someone with the "Business owner" role can unlock it; the "Admin" role cannot. This is done under Accounting > Close period, and the period locks again automatically after 24 hours.

      Will I lose my data if I don't renew?
      You can still view and export your data for 180 days after expiry, but you cannot create new documents.
  question: That one was deleted three weeks ago. Is there still time to restore it on our package?
  reference: No. Starter keeps documents in the trash for 14 days; after that they are permanently deleted and even support cannot recover them.
  answerable: true

- id: tech_support-follow_up-3
  domain: tech_support
  scenario: follow_up
  history:
    - role: user
      content: I've had Lombon for 8 months and I'm about to move house. Is there a charge to move the line?
    - role: assistant
      content: There is an 800 baht handling fee, as you have not completed 12 months of service, and you need to give at least 7 days' notice.
  context:
    - &contract |
      Lombon Fibre terms of service, section 6: Moving, pausing and cancelling

      6.1 A subscriber who wishes to move the service must give at least 7 days' notice and pay an 800 baht handling fee, except that those who have completed 12 months of service are entitled to one free move a year.

      6.2 A subscriber may pause the service for up to 3 months a year, paying a line maintenance fee of 100 baht a month instead of the monthly charge. Paused time does not count towards the contract term.

      6.3 On cancellation before the end of the contract, the Company recovers the waived installation fee according to the months remaining, at 200 baht a month for a 12-month contract and 150 baht a month for a 24-month contract.

      6.4 The Company will not charge the amount in clause 6.3 if the subscriber moves to an address its network does not yet reach and provides the lease or house registration for the new address as evidence.

      6.5 Whatever the reason for cancelling, loaned equipment must be returned within 15 days of cancellation. Otherwise the subscriber must pay 2,200 baht for the router and 1,400 baht for each mesh unit.
  question: I just checked, and the network doesn't reach there yet. Will I be charged if I cancel, then?
  reference: The installation fee is not recovered if you show the lease or house registration for the new address, but you must return the equipment within 15 days or pay for it.
  answerable: true

- id: tech_support-multi_passage-1
  domain: tech_support
  scenario: multi_passage
  context:
    - *packages
    - *router
    - *contract
  question: I've had Family for exactly 18 months, never paused. I'm cancelling to switch providers and returning all the equipment. What do I owe?
  reference: "900 baht: Family is a 24-month contract, leaving 6 months at 150 baht each."
  answerable: true

- id: tech_support-multi_passage-2
  domain: tech_support
  scenario: multi_passage
  context:
    - *password_email
    - |
      Ticket record HD-20418, Thanmekha Logistics
      Subject: Cannot reach the Purchasing shared drive
      Opened: Friday 13 March 2026 at 15:00

      Requester's description: Since moving desks to the 4th floor, 7 people in Purchasing cannot open the S: drive at all. The message says the network path was not found. Email and internet still work, and other departments at head office are working normally. Could you take a look, please? We need the supplier price comparison files.

      15:25 Staff accepted the ticket and checked remotely. Everyone's account and folder permissions are correct, and the file server is running normally.

      16:10 Found that the ports on the 4th-floor switch are still set to the guest network, as the area used to be a training room. Passed to the network team to fix.

      16:30 Gave a workaround: laptop users should unplug the LAN cable and join the TM-Staff Wi-Fi instead. Desktops must wait for the ports to be fixed.

      Status: waiting for the network team
    - &desk_sla |
      IT Help Desk service rules, Thanmekha Logistics Co., Ltd. (revised January 2026)

      Employees can report problems at helpdesk.thanmekha.example or on extension 7700. Business hours are Monday to Friday, 08:00-17:00 (counted continuously, with no deduction for lunch). Staff assign priorities as follows.

      | Priority | Type of problem | Response within | Fix within |
      |---|---|---|---|
      | P1 | Core system down for a whole branch or warehouse | 15 minutes | 3 hours |
      | P2 | Affects 5 or more people | 1 business hour | 6 business hours |
      | P3 | Affects 1-4 people | 4 business hours | 2 business days |
      | P4 | Software installation or access request | 1 business day | 5 business days |

      A problem that prevents issuing delivery notes or running payroll is at least P2, even if only one person is affected.

      P1 incidents are handled 24 hours a day and must be phoned in to the duty officer on 02-000-7799. For other priorities the clock runs only during business hours, starting when the ticket is opened.

      If the requester does not reply within 3 business days, the ticket closes automatically.
  question: What priority is ticket HD-20418, and by what day and time must it be fixed under the rules?
  reference: P2, as it affects 7 people. It must be fixed within 6 business hours, that is, by 12:00 on Monday 16 March 2026.
  answerable: true

- id: tech_support-multi_passage-3
  domain: tech_support
  scenario: multi_passage
  context:
    - *contract
    - *outage
    - *packages
  question: I'm in Doi Saket on the Home package, paying monthly and renting 1 extra mesh unit. What will my May 2026 bill be after the outage compensation?
  reference: 379 baht (549 baht for the package plus 80 baht for the mesh unit, less the 250 baht discount).
  answerable: true

- id: tech_support-near_miss-1
  domain: tech_support
  scenario: near_miss
  context:
    - *router
  question: The Lombon app shows E23. What's that?
  answerable: false

- id: tech_support-near_miss-2
  domain: tech_support
  scenario: near_miss
  context:
    - *ledger_faq
  question: Our accounting practice is on the Firm package. Could you tell me how many days deleted documents stay in the trash?
  answerable: false

- id: tech_support-near_miss-3
  domain: tech_support
  scenario: near_miss
  context:
    - *password_email
  question: I work in the warehouse and I've lost my key-fob token. How many baht is a new one?
  answerable: false

- id: tech_support-follow_up_near_miss-1
  domain: tech_support
  scenario: follow_up_near_miss
  history:
    - role: user
      content: How many minutes can an employee leave the VPN idle before it drops?
    - role: assistant
      content: It disconnects after 45 minutes of inactivity.
  context:
    - *vpn_guide
  question: And for our contractors? How many minutes can they leave it idle?
  answerable: false

- id: tech_support-follow_up_near_miss-2
  domain: tech_support
  scenario: follow_up_near_miss
  history:
    - role: user
      content: How many days does it take to get extra software installed on my computer?
    - role: assistant
      content: Software installation requests are P4 and are completed within 5 business days.
    - role: user
      content: What if IT asks me something and I don't answer?
    - role: assistant
      content: If you do not reply within 3 business days, the ticket closes automatically.
  context:
    - *desk_sla
  question: Once it's closed, how many days do I have to reopen the same one?
  answerable: false

- id: tech_support-follow_up_near_miss-3
  domain: tech_support
  scenario: follow_up_near_miss
  history:
    - role: user
      content: For the outage in the 21 April storm, how much does my house in San Sai get? I pay monthly.
    - role: assistant
      content: A 50 baht discount, taken off your May 2026 bill automatically.
  context:
    - *outage
  question: Our shop nearby is on a corporate contract and went down too. How many baht for that one?
  answerable: false

- id: tech_support-empty_context-1
  domain: tech_support
  scenario: empty_context
  question: If I refer a friend to Lombon Fibre, how many baht do I get off?
  answerable: false

- id: tech_support-empty_context-2
  domain: tech_support
  scenario: empty_context
  question: How many requests a minute does the LedgerNok API allow on the Business package?
  answerable: false

- id: tech_support-empty_context-3
  domain: tech_support
  scenario: empty_context
  question: "A question for IT, please: how many years must a Thanmekha Logistics employee have had a laptop before requesting a new one?"
  answerable: false
