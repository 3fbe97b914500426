- id: airline-direct-1
  domain: airline
  scenario: direct
  context:
    - &assistance |
      Morakot Wings Ground Services Manual, Chapter 6: Passengers needing special care

      6.1 Pregnant passengers
      Staff must ask the stage of pregnancy on the day of travel. With a single pregnancy of up to 27 weeks, the passenger may travel after signing the risk acknowledgement form. At 28-35 weeks, a medical certificate issued within the last 7 days is also required. From 36 weeks, travel is not accepted. With twins, a medical certificate is required from 24 weeks and travel is not accepted from 32 weeks. Do not seat pregnant passengers in emergency exit rows.

      6.2 Unaccompanied minors (UM)
      Children aged 6-11 travelling without an adult must use the UM service, at 1,100 baht per flight. It is optional at the same price for ages 12-15. Children under 6 cannot travel alone. The guardian must bring the child to the counter at least 90 minutes before departure and stay at the airport until take-off. At the destination, check the ID card of the person collecting against the form before handing over the child.

      6.3 Passengers requesting a wheelchair
      Requests are taken at least 24 hours ahead, free of charge. The passenger must reach the counter at least 75 minutes before departure, and staff must board them in the first group.
  question: "I'll be exactly 33 weeks pregnant with twins on the day of the flight. Can I fly with Morakot Wings if I bring a medical certificate?"
  reference: "No, not even with a medical certificate. Passengers expecting twins are not accepted from 32 weeks."
  answerable: true

- id: airline-direct-2
  domain: airline
  scenario: direct
  context:
    - &cancellation |
      From: care@falada.example
      Subject: Cancellation of flight 305, Chiang Mai-Bangkok, 18 June 2026

      Dear Passenger,

      Falada Air is very sorry that tonight's flight 305 at 20:10 has had to be cancelled because the aircraft needs a technical inspection. You may choose one of the following options:

      1. Travel on flight 301 on 19 June at 07:30. We will arrange 1 night's accommodation with transfers. If you prefer to find your own, you may claim the actual cost up to 1,300 baht per room by sending the receipt within 14 days.
      2. Choose another flight on the same route within 30 days, with no fee or fare difference. This option does not include accommodation.
      3. Take a full refund of the fare and add-ons. This option does not include accommodation either.

      Whichever you choose, you will receive compensation of 1,500 baht per person by bank transfer within 7 working days, and you can collect a 250 baht meal voucher at counter 12.

      Please confirm your choice in the app by 23:00 today. If we do not hear from you, a seat will be reserved automatically under option 1.

      Yours sincerely,
      Passenger Care, Falada Air
  question: "Flight 305 got cancelled, so I'm taking flight 301 tomorrow morning instead. I booked my own hotel room for tonight at 1,800. How much of that can I claim, and how?"
  reference: "You can claim 1,300 baht, the maximum per room, by sending the receipt within 14 days."
  answerable: true

- id: airline-direct-3
  domain: airline
  scenario: direct
  context:
    - &pets |
      Flying with your dog or cat on Morakot Wings: frequently asked questions

      Q: Can my pet come into the cabin with me?
      A: Yes, if pet and carrier together weigh no more than 7 kg. The fee is 1,400 baht per pet per flight. Your pet must stay in a soft carrier under the seat in front throughout the flight.

      Q: What if it weighs more?
      A: Your pet travels in the temperature-controlled hold, in a hard crate. Up to 20 kg including the crate costs 1,900 baht, and over 20 kg up to 32 kg costs 2,800 baht per flight.

      Q: Do any breeds need special care?
      A: Short-nosed breeds such as pugs, French bulldogs, Shih Tzus and Persian cats are at risk of breathing difficulties, so we never carry them in the hold. They may travel in the cabin if they are within the weight limit.

      Q: What do I need to prepare?
      A: A vaccination book showing a rabies vaccination given at least 21 days earlier, and a vet's health certificate issued no more than 7 days before travel. Your pet must be at least 16 weeks old.

      Q: How do I book?
      A: Call 02-000-5200 at least 48 hours ahead, as each flight takes a limited number of pets. You will receive a confirmation email once you have paid.
  question: "Mine's a French bulldog, 12 kilos with the crate. Can he fly with me, and how much is it?"
  reference: "He cannot fly. He is over the 7 kg cabin limit, and French bulldogs are a short-nosed breed that is not carried in the hold."
  answerable: true

- id: airline-english_document-1
  domain: airline
  scenario: english_document
  context:
    - &lounge |
      Lantara Airways Horizon Lounge, Bangkok: access guide

      You will find the lounge on Level 3 of the international concourse, a short walk from passport control. It is open daily from 05:00 to 01:00, and guests may enter up to 3 hours before their flight.

      Business Class passengers enter free but may not bring a complimentary guest. Summit members enter free in any cabin and may bring one guest free, provided the guest is on the same Lantara flight. Anyone else holding a same-day Lantara boarding pass may buy a pass, subject to space: THB 1,150 online or THB 1,450 at reception.

      Children under 3 enter free. Children aged 3 to 11 pay a flat THB 600, however the pass is bought, and must be with an adult. Guests aged 12 and over pay the adult rate.

      Admission includes the hot buffet, a noodle bar, soft drinks and Wi-Fi. Halal and vegetarian dishes are labelled. Shower suites can be reserved at reception for 25 minutes at no charge. Nap rooms cost THB 400 an hour.

      Boarding calls are not made in the lounge, so please watch the screens. For our lounges in Phuket and Singapore, see the individual guides at lantara.example.
  question: "I'm a Summit member flying Economy. My wife is on the same flight but isn't a member. Do we have to pay for the two of us to use the Bangkok lounge?"
  reference: "No. Summit members enter free in any cabin and may bring one guest on the same Lantara flight for free."
  answerable: true

- id: airline-english_document-2
  domain: airline
  scenario: english_document
  context:
    - |
      Lantara Airways: if your bag is delayed or damaged

      Please report a missing bag at our baggage desk before you leave the arrivals hall. You will be given a ten-character file reference, which you can use to follow the search at lantara.example/bags. Once we find the bag, we deliver it to your address free of charge.

      If your bag has not reached you within 12 hours of landing, we reimburse essential clothing and toiletries against receipts. The limit is THB 2,000 a day in Economy and THB 4,500 a day in Business, for a maximum of 4 days. Passengers arriving in their country of residence receive half these daily limits. Electronics, jewellery and perfume are not treated as essentials.

      Submit your receipts within 21 days of getting the bag back. Approved claims are paid by bank transfer within 15 working days. A bag still untraced after 21 days is declared lost, and our claims team will contact you for a list of its contents.

      Damage must be reported within 7 days of receiving the bag, with photographs and the baggage tag. We will repair the bag or, if that is not possible, replace it. Scuffs, small dents and other normal wear are not covered.
  question: "I live in Bangkok. I flew back to Thailand in Economy two days ago and my bag still hasn't come. How much a day can I claim for clothes and toiletries?"
  reference: "Up to 1,000 baht a day against receipts, for at most 4 days, because passengers arriving in their country of residence get half the 2,000 baht Economy limit."
  answerable: true

- id: airline-english_document-3
  domain: airline
  scenario: english_document
  context:
    - |
      From: groups@lantara.example
      Subject: Quotation G-2608, Bangkok-Osaka return, 12-17 November 2026

      Dear Travel Coordinator,

      Thank you for considering Lantara Airways for your company outing. We are pleased to offer 32 Economy seats at THB 16,800 per person, including taxes and 25 kg of checked baggage.

      To hold the seats, please pay a deposit of THB 3,000 per seat by 14 August. The balance is due on 28 September. We need the full passenger list, spelt as in each passport, by 22 October.

      You may release up to 4 seats without penalty until the balance due date; the deposits on those seats will be credited to your balance. For each additional seat released in that period, the deposit is forfeited. No refund is available after that date. The group fare remains valid as long as at least 20 passengers travel.

      Names may be replaced free of charge until tickets are issued on 29 October. After ticketing, a replacement costs THB 2,200 per name and is accepted until 72 hours before departure. The group must fly out together, but up to 5 passengers may return on a later date for THB 1,500 each.

      Kind regards,
      Group Sales, Lantara Airways
  question: "A question about the Osaka group booking, please. If we ask to replace 1 travelling employee on 3 November 2026, is that still possible, and what would it cost?"
  reference: "Yes, as it is more than 72 hours before departure, but it costs 2,200 baht because the tickets will have been issued on 29 October."
  answerable: true

- id: airline-follow_up-1
  domain: airline
  scenario: follow_up
  history:
    - role: user
      content: "If I cancel a Flex ticket, do I get my money back?"
    - role: assistant
      content: "Yes, it goes back to your original payment method within 30 days, less a 500 baht processing charge."
  context:
    - &changes |
      Falada Air ticket conditions, Section 4: Changes and refunds

      4.1 Lite tickets: the date or time may be changed until 48 hours before departure, for a fee of 750 baht per person per flight. The fare is non-refundable.

      4.2 Value tickets may be changed until 24 hours before departure, for a fee of 400 baht per person per flight. On cancellation, 50 percent of the fare is given as credit, valid for 180 days.

      4.3 Flex tickets may be changed until 3 hours before departure. There is no fee for the first two changes; each further change costs 300 baht. On cancellation, a refund is made to the original payment method within 30 days, less a 500 baht processing charge.

      4.4 For every flight change, the passenger must pay the fare difference, if any. If the new flight is cheaper, the company does not refund the difference.

      4.5 Transactions through the call centre on 02-000-4100 carry an additional service charge of 150 baht per booking reference. This charge does not apply on the app or at falada.example.

      4.6 Tickets cannot be transferred to another person. A name misspelt by up to 3 letters can be corrected free of charge before check-in.
  question: "And my partner's, which is Value?"
  reference: "A cancelled Value ticket gets 50% of the fare back as credit, valid for 180 days."
  answerable: true

- id: airline-follow_up-2
  domain: airline
  scenario: follow_up
  history:
    - role: user
      content: "I've taken 14 Falada flights this year, all on paid tickets. Which tier does that get me?"
    - role: assistant
      content: "Silver, as you have completed 12 flights."
    - role: user
      content: "That comes with free seat selection, right?"
    - role: assistant
      content: "Yes, you can choose standard seats for free."
  context:
    - &club |
      Lada Club: the more you fly, the more you get

      Join free on the Falada Air app and start earning points from your first flight. Membership status is based on the flights actually flown in one calendar year, not counting flights redeemed with points.

      Blue is the starting tier. Earn 1 point for every 25 baht of fare. Points are valid for 24 months from the travel date.

      Silver is for those who complete 12 flights. Earn 1 point for every 20 baht, with points valid for 36 months, free standard seat selection and 20% off flight change fees.

      Gold is for those who complete 30 flights. Earn 1 point for every 10 baht, with points that do not expire while you keep the status, free seat selection in every zone, priority boarding and 50% off flight change fees. Neither tier's discount applies to fare differences.

      A one-way domestic ticket takes 2,400 points, or 3,600 points over New Year and Songkran, with airport charges paid by the member. International tickets can be redeemed in the "My Rewards" menu.

      Forgot to enter your membership number when booking? Claim missing points within 90 days of travel by attaching your boarding pass in the app.
  question: "How long do points last at this tier?"
  reference: "Silver members' points are valid for 36 months."
  answerable: true

- id: airline-follow_up-3
  domain: airline
  scenario: follow_up
  history:
    - role: user
      content: "I got my ticket to Nan back in July 2026, flying in December. I hear the time has changed?"
    - role: assistant
      content: "Yes, flight 210 to Nan has moved from 06:40 to 08:25."
  context:
    - &schedule |
      Morakot Wings Announcement No. 14/2026
      Subject: Retimed flights from Bangkok (Don Mueang) in the winter schedule

      From 25 October 2026 to 27 March 2027, the company will change the departure times of some flights to reduce delays caused by morning fog and to match its allocated slots, as follows:

      - Flight 210 to Nan moves from 06:40 to 08:25, operating daily.
      - Flight 232 to Loei moves from 07:15 to 09:50, operating Mondays, Wednesdays and Fridays.
      - Flight 418 to Trang moves from 17:30 to 16:45, operating daily except Tuesdays.

      Passengers ticketed before 1 September 2026 whose flight moves earlier or later by more than 2 hours may request a full refund or 1 free date change. If the time moves by 2 hours or less, they may make 1 free date change but cannot have a refund. Requests must be made by 15 October 2026 at morakotwings.example.

      Check-in counters will still close 45 minutes before departure. We apologise for the inconvenience.
  question: "Then I'll miss my meeting. Can I get a refund for that?"
  reference: "No. The flight moved by 1 hour 45 minutes, which is not more than 2 hours. You can make 1 free date change if you ask by 15 October 2026."
  answerable: true

- id: airline-multi_passage-1
  domain: airline
  scenario: multi_passage
  context:
    - &baggage |
      Falada Air checked baggage rates (effective 1 March 2026)

      Prices are in baht, per person per flight, for domestic routes.

      | Weight | Bought with the ticket | Bought later on the website or app |
      |---|---|---|
      | 15 kg | 390 | 470 |
      | 20 kg | 460 | 560 |
      | 25 kg | 620 | 740 |
      | 30 kg | 850 | 990 |

      Baggage can be bought online until 4 hours before departure. After that it must be bought at the check-in counter, at 900 baht for the first 15 kg. Weight above the purchased allowance costs 320 baht per kilogram, with part kilograms rounded up.

      Passengers on the same booking reference who check in together may pool their allowances. There is no limit on the number of pieces, but for the safety of our handlers no bag may weigh more than 32 kg. Pushchairs and wheelchairs for the passenger's own use are checked free.

      Each passenger may take 1 cabin bag of up to 7 kg. If it is found to be overweight at the boarding gate, staff will put it in the hold and charge 1,200 baht per bag.
    - *cancellation
    - &sports |
      Off for a round of golf, a mountain ride or some waves? Bring your gear with Falada Air

      Large sports equipment needs a separate package and cannot be counted in your regular baggage allowance. Prices per item per domestic flight are as follows:

      | Equipment | Maximum weight | Booked online | Bought at the airport |
      |---|---|---|---|
      | Golf bag | 15 kg | 550 baht | 850 baht |
      | Bicycle | 25 kg | 800 baht | 1,250 baht |
      | Surfboard | 20 kg | 700 baht | 1,100 baht |

      How to pack for a safe arrival: bicycles must have the pedals removed, the handlebars turned in line with the frame and the tyres partly deflated, and be packed in a bike box or bag. Surfboards must have the fins removed and be no longer than 240 cm. Golf bags need a fully closed hood over the club heads. We do not carry electric bicycles, even with the battery removed.

      For diving gear, fishing rods and other sports equipment, please ask about prices and packing on 02-000-4100 before you travel.

      On the day, have the item tagged at the check-in counter, then take it to the oversize baggage desk at least 60 minutes before departure.
  question: "I bought a one-way Falada ticket to Chiang Rai yesterday, flying next week. Now I want to add a 20 kilo bag and 1 road bike in the app. What's the total?"
  reference: "1,360 baht: 560 baht for 20 kg bought later and 800 baht for the bicycle booked online."
  answerable: true

- id: airline-multi_passage-2
  domain: airline
  scenario: multi_passage
  context:
    - *baggage
    - *club
    - *changes
  question: "I'm a Gold member with a one-way Lite ticket for one. I want to move next week's flight in the app, and the new flight costs 600 baht more. How much do I pay altogether?"
  reference: "975 baht: the 750 baht change fee less 50%, which is 375 baht, plus the 600 baht fare difference."
  answerable: true

- id: airline-multi_passage-3
  domain: airline
  scenario: multi_passage
  context:
    - *pets
    - *schedule
    - *assistance
  question: "My 9-year-old son is flying alone on Morakot Wings flight 418 to see his grandmother in Trang on Friday 6 November 2026. What is the latest I can get him to the counter?"
  reference: "By 15:15. Flight 418 leaves at the new time of 16:45, and children using the UM service must arrive at least 90 minutes before."
  answerable: true

- id: airline-near_miss-1
  domain: airline
  scenario: near_miss
  context:
    - *pets
  question: "How many pets does Morakot Wings take in the cabin on each flight?"
  answerable: false

- id: airline-near_miss-2
  domain: airline
  scenario: near_miss
  context:
    - *sports
  question: "Checking 15 kg of diving gear to Phuket. How much if booked online?"
  answerable: false

- id: airline-near_miss-3
  domain: airline
  scenario: near_miss
  context:
    - *club
  question: "I'd like to redeem Lada Club points for a one-way Bangkok-Da Nang ticket outside the holiday periods. How many points does it take?"
  answerable: false

- id: airline-follow_up_near_miss-1
  domain: airline
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "Going to Hat Yai. How much is 25 kilos if I buy it with the ticket?"
    - role: assistant
      content: "It is 620 baht per person per flight."
  context:
    - *baggage
  question: "What about the same weight, but to Singapore?"
  answerable: false

- id: airline-follow_up_near_miss-2
  domain: airline
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "My mother has trouble walking. How far ahead do I need to request a wheelchair?"
    - role: assistant
      content: "At least 24 hours ahead. There is no charge."
    - role: user
      content: "She also needs oxygen during the flight."
    - role: assistant
      content: "Understood. What else would you like to know?"
  context:
    - *assistance
  question: "How many hours' notice do you need for that?"
  answerable: false

- id: airline-follow_up_near_miss-3
  domain: airline
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "What are the opening hours of the Lantara lounge in Bangkok?"
    - role: assistant
      content: "It is open daily from 05:00 to 01:00."
  context:
    - *lounge
  question: "And the one in Phuket?"
  answerable: false

- id: airline-empty_context-1
  domain: airline
  scenario: empty_context
  question: "How much extra is a front-row seat on Falada Air?"
  answerable: false

- id: airline-empty_context-2
  domain: airline
  scenario: empty_context
  question: "May I ask how many days after travel I can still request a full tax invoice from Morakot Wings? I need it for my company expenses."
  answerable: false

- id: airline-empty_context-3
  domain: airline
  scenario: empty_context
  question: "We're flying Lantara Airways to Osaka and I'd like to order a Chinese vegan meal for my grandma. How many hours before the flight do I have to order?"
  answerable: false
