- id: healthcare-direct-1
  domain: healthcare
  scenario: direct
  context:
    - &checkup |
      # Than Phikun Hospital annual health check programmes, 2026

      | Item | Basic | Plus | Prime |
      |---|---|---|---|
      | Physical examination by a doctor, complete blood count | Yes | Yes | Yes |
      | Blood sugar and lipids, chest X-ray | Yes | Yes | Yes |
      | Electrocardiogram (EKG) | - | Yes | Yes |
      | Upper abdominal ultrasound | - | Yes | - |
      | Whole abdominal ultrasound | - | - | Yes |
      | Treadmill stress test (EST) | - | - | Yes |
      | Regular price (baht) | 2,400 | 5,900 | 11,500 |
      | Price in the app (baht) | 1,990 | 4,990 | 9,900 |

      Add-ons can be bought when taken with a main programme and cost the same through every channel: mammogram with breast ultrasound 2,800 baht, bone density 1,500 baht, vitamin D level 1,200 baht.

      The prices above include doctors' fees and hospital service charges, and come with 1 snack voucher. Programmes are on sale until 30 September 2026 and must be used by 31 December 2026. If you decline a test, the hospital will not refund it or exchange it for another.

      Book at least 2 days ahead with the Health Check Centre on 02-000-4110.
  question: "I'd like a health check that includes an EKG. Which programme is cheapest, and how much is it in the app?"
  reference: "The Plus programme, at 4,990 baht in the app."
  answerable: true

- id: healthcare-direct-2
  domain: healthcare
  scenario: direct
  context:
    - &visiting |
      Than Phikun Hospital Announcement No. 14/2026
      Subject: Changes to visiting hours and rules

      So that patients get enough rest, and to limit the spread of infection in the rainy season, the following rules apply from 1 June 2026.

      1. General wards and the postnatal ward: visiting is from 10:00 to 20:00, up to 4 people at a time.
      2. Intensive care unit (ICU): there are two visiting periods, 11:00-12:00 and 17:30-19:00, up to 2 people at a time and up to 15 minutes each.
      3. Neonatal intensive care unit (NICU): parents only, who may visit 24 hours a day.
      4. Children under 12 may not visit any ward, except the children of patients in the postnatal ward, who may visit from 15:00 to 18:00 provided they pass a temperature check at the nurses' station and are supervised by an adult.
      5. A relative staying overnight must exchange their ID for a pass before 20:30; 1 person per room.

      If you have a fever, cough or runny nose, please do not visit until you have recovered. Please do not bring fresh flowers into the ICU or NICU.

      Issued for general information.
      Nursing Department
  question: "My wife has just had our second baby and is on the postnatal ward. Our eldest is 6 and really wants to see Mum. Can we come at 11 in the morning?"
  reference: "No. A postnatal patient's child under 12 may visit from 15:00 to 18:00, after a temperature check and with an adult supervising."
  answerable: true

- id: healthcare-direct-3
  domain: healthcare
  scenario: direct
  context:
    - &braces |
      Braces: frequently asked questions, Bua Rabiang Dental Clinic

      Q: How much are braces, and can I pay in instalments?
      A: Metal braces are 42,000 baht: 6,000 baht on fitting day and the rest at 1,500 baht per adjustment visit. Ceramic braces are 66,000 baht: 18,000 baht on fitting day and the rest at 2,000 baht per visit. There is no interest.

      Q: What other costs are there?
      A: Impressions and X-rays for planning cost 2,200 baht, and any preparatory dental work is charged as carried out. Once the braces are off, retainers are 3,500 baht a pair for wire or 4,500 baht a pair for clear.

      Q: Do I pay if a bracket comes off?
      A: With metal braces, the first 3 brackets over the course of treatment are refitted free, then it is 300 baht each. With ceramic, it is 800 baht each from the first one. But if a bracket comes off within 7 days of fitting, we refit it free for both types.

      Q: I got my braces elsewhere. Can I continue with you?
      A: Yes. Bring your treatment records and X-rays for the orthodontist to assess first. The consultation is 500 baht.

      Q: Which days is the orthodontist in?
      A: At the Bang Na branch, Wednesdays and Saturdays from 10:00 to 19:00. For the Rangsit branch, check the schedule at buarabiang.example.
  question: "Only got my ceramic braces 4 days ago and a bracket's already come off. How much will I have to pay?"
  reference: "Nothing. It came off within 7 days of fitting, so the clinic refits it free."
  answerable: true

- id: healthcare-english_document-1
  domain: healthcare
  scenario: english_document
  context:
    - &physio |
      Lanthara Physio Clinic: treatment course terms

      A single 60-minute session costs THB 1,600. A 5-session course costs THB 7,250 and is valid for 4 months; a 10-session course costs THB 13,500 and is valid for 9 months. Validity runs from the first session, not from the date of purchase.

      The 10-session course may be shared with one family member, who must be registered at reception. The 5-session course is for the purchaser alone.

      You may reschedule free of charge up to 12 hours before your appointment. With less notice we charge THB 400, and you keep the session. If you miss an appointment without telling us, one session is deducted. Neither penalty applies if you send us a medical certificate within 3 days.

      If you stop treatment while your course is still valid, we recalculate the sessions you have used at the single-session price and refund the remainder, less a THB 300 administration fee. Refunds are made by bank transfer within 15 working days. Expired courses are not refundable.

      Questions about your balance: care@lanthara.example or 02-000-6370.
  question: "My physio appointment is in 3 hours but an urgent meeting has come up. If I call to reschedule now, will I lose a session from my course or be charged?"
  reference: "You keep the session but pay 400 baht, because the notice is less than 12 hours."
  answerable: true

- id: healthcare-english_document-2
  domain: healthcare
  scenario: english_document
  context:
    - &telemedicine |
      Than Phikun Hospital app guide: seeing a doctor by video

      Open the app, tap TeleCare and choose a department. General practitioners are available daily from 07:00 to 22:00 at THB 450 per 15-minute consultation. Specialists see patients on weekdays from 09:00 to 17:00 at THB 850, and only if the patient has been examined in person in that department within the past 12 months. Video visits are not for emergencies.

      Medicines are billed separately. In Bangkok, orders paid for by 15:00 arrive the same day and later orders arrive the next morning. Delivery costs THB 90, waived when the medicine bill is THB 1,500 or more. Orders to other provinces take 2-3 working days and cost THB 150 regardless of value. Medicines that need refrigeration cannot be sent outside Bangkok and must be collected from the pharmacy in Building A.

      If the call drops in the first 5 minutes and the doctor cannot reconnect, we will rebook you at no charge.

      Your receipt and visit summary appear under My Documents within 2 hours. A medical certificate in English can be requested on the same screen for THB 200. For technical help, call 02-000-4190.
  question: "I saw a doctor online and the medicine comes to 1,800 baht, just ordinary tablets. Is delivery to Khon Kaen free, and how many days does it take?"
  reference: "No. Delivery to other provinces costs 150 baht whatever the order value, and takes 2-3 working days."
  answerable: true

- id: healthcare-english_document-3
  domain: healthcare
  scenario: english_document
  context:
    - *physio
  question: "I'd like to buy a physio course to share with my mother. Which course do I need, how much is it, and how long is it valid?"
  reference: "The 10-session course, at 13,500 baht, valid for 9 months from the first session. Your mother must be registered at reception."
  answerable: true

- id: healthcare-follow_up-1
  domain: healthcare
  scenario: follow_up
  history:
    - role: user
      content: "My father is being admitted next week. He has no insurance, so we're paying ourselves. How much is a Deluxe room per night?"
    - role: assistant
      content: "A Deluxe single is 6,000 baht a night including meals and nursing, but not doctors' fees, medicines or medical supplies."
  context:
    - &rooms |
      Than Phikun Hospital inpatient room rates (baht per night), effective 1 January 2026

      | Room type | Room | Meals | Nursing | Total |
      |---|---|---|---|---|
      | 4-bed shared room | 1,200 | 450 | 950 | 2,600 |
      | Standard single | 2,700 | 600 | 1,300 | 4,600 |
      | Deluxe single | 3,900 | 600 | 1,500 | 6,000 |
      | Suite | 7,200 | 900 | 1,900 | 10,000 |

      These rates exclude doctors' fees, medicines and medical supplies. Single rooms and Suites have a sofa bed for a relative, a fridge and a microwave. Suites have a sitting area separate from the patient's bed.

      Self-paying patients must leave a deposit on admission: 10,000 baht for a shared room, 20,000 baht for either type of single room and 40,000 baht for a Suite. No deposit is needed with a letter of guarantee from a partner insurer.

      On the day you go home, please vacate the room by 12:00. Leaving later, but no later than 18:00, costs an extra half of the total rate; after 18:00 a full night is charged. For availability, call Admissions on 02-000-4120.
  question: "And how much do we have to put down on the first day?"
  reference: "A deposit of 20,000 baht on admission."
  answerable: true

- id: healthcare-follow_up-2
  domain: healthcare
  scenario: follow_up
  history:
    - role: user
      content: "How much is the ordinary flu shot?"
    - role: assistant
      content: "The standard dose is 790 baht a shot, or 690 baht if 3 or more people come together."
    - role: user
      content: "My mother is 72. Is there one for older people?"
    - role: assistant
      content: "Yes, there's a High Dose vaccine for people aged 65 and over, at 2,190 baht a shot."
  context:
    - &vaccines |
      This rainy season, bring the whole family for their vaccines at Than Phikun Hospital

      Offer runs from 1 May to 31 August 2026
      - Standard-dose flu: 790 baht a shot, or 690 baht a shot when 3 or more people come together
      - High Dose flu, for people aged 65 and over: 2,190 baht a shot; the group price does not apply
      - Dengue: 2-shot package, 4,300 baht
      - Shingles: 2-shot package, 11,800 baht

      All prices include the hospital service charge. Both flu vaccines include the doctor's fee too. For dengue and shingles there is an additional doctor's fee of 400 baht, charged once, on the day of the first shot.

      For the standard-dose flu vaccine, just walk in to the Vaccine Clinic, Building A, floor 2, any day from 08:00 to 16:00. Please book 2 days ahead for High Dose, and 5 days ahead for dengue and shingles, on 02-000-4130.

      After your shot, please sit for 30 minutes of observation. If you have ever had an allergic reaction to a vaccine, or have a fever on the day, remember to tell the nurse first.
  question: "Can I just bring her in for that one, or do we need an appointment?"
  reference: "High Dose must be booked 2 days ahead (on 02-000-4130)."
  answerable: true

- id: healthcare-follow_up-3
  domain: healthcare
  scenario: follow_up
  history:
    - role: user
      content: "I've booked the Prime programme. How many hours should I allow?"
    - role: assistant
      content: "Prime takes about 5 hours, and we ask you to register 20 minutes before your appointment."
  context:
    - &preparation |
      From: checkup@thanphikun.example
      Subject: Preparing for your health check

      Dear patient,

      Thank you for choosing the Health Check Centre at Than Phikun Hospital. On the day, please bring your national ID card and register on floor 3 of Building B 20 minutes before your appointment.

      For every programme, you must have no food or drink for at least 10 hours before your appointment (sips of plain water are fine) and no alcohol for 24 hours. If you take regular medication, tell the nurse who calls to confirm your booking, and bring the medication with you.

      If your tests include the treadmill, please bring your own trainers and socks; the centre provides a change of clothes. If you are having a mammogram, do not put powder, lotion or deodorant on your chest or underarms that morning. Women who are or may be pregnant should tell staff before any X-ray.

      Basic takes about 2 hours, Plus about 3 hours and Prime about 5 hours. Full results appear in the app within 3 working days for Basic and Plus, and within 7 working days for Prime. A printed report can be posted to you for a delivery fee of 80 baht.

      Yours sincerely,
      Health Check Centre
  question: "What about the results? Is it a long wait?"
  reference: "Full results for Prime appear in the app within 7 working days."
  answerable: true

- id: healthcare-multi_passage-1
  domain: healthcare
  scenario: multi_passage
  context:
    - &dental_fees |
      ## Bua Rabiang Dental Clinic fees (updated March 2026)

      | Service | Price (baht) |
      |---|---|
      | Full-mouth scale and polish | 1,100 |
      | Tooth-coloured filling, per surface | 900 |
      | Simple extraction, per tooth | 1,000 |
      | Surgical removal of an impacted wisdom tooth, per tooth | 3,500 |
      | Root canal, front tooth, per tooth | 6,500 |
      | Root canal, premolar, per tooth | 8,500 |
      | All-ceramic crown, per tooth | 15,000 |
      | In-clinic whitening | 6,900 |

      Prices include local anaesthetic. An instrument sterilisation fee of 100 baht applies to each visit, however many treatments you have. For services not shown in the table, the dentist will give you a price before starting.

      The clinic guarantees fillings for 6 months and crowns for 2 years from completion, provided you attend your scheduled check-ups. The guarantee does not cover accidental damage.

      Pay by cash, transfer or credit card. Bills of 10,000 baht or more can be paid over 6 months at 0% with participating cards. For appointments call 02-000-5260.
    - *braces
    - |
      Bua Care membership card terms and conditions, Bua Rabiang Dental Clinic

      1. The card is valid for 12 months from joining. Silver costs 600 baht a year and Gold 1,800 baht a year. Cards can be used at both the Bang Na and Rangsit branches.

      2. Silver members receive 10% off scaling, fillings and simple extractions, and still pay the instrument sterilisation fee in full.

      3. Gold members receive 20% off the services in clause 2 and 10% off wisdom tooth surgery and root canal treatment, and are exempt from the instrument sterilisation fee.

      4. Discounts are calculated on regular prices. They do not apply to braces, crowns or whitening, and cannot be combined with other promotions.

      5. Benefits belong to the person named on the card and are not transferable. Please show your card or give your membership number before paying; the clinic does not refund discounts afterwards.

      6. Members may cancel for a full refund of the membership fee within 14 days of joining, provided no benefit has been used.
  question: "I already have a Silver card and I'm having a scale and polish plus a 1-surface filling at the same visit. How much will I pay altogether?"
  reference: "1,900 baht (1,100 for scaling and 900 for the filling, less 10%, is 1,800, plus the 100 baht sterilisation fee)."
  answerable: true

- id: healthcare-multi_passage-2
  domain: healthcare
  scenario: multi_passage
  context:
    - *visiting
    - &maternity |
      Than Phikun Hospital "Un Rak" fixed-price delivery packages

      Plan your costs well before the baby arrives. For a single-baby pregnancy of 37 weeks or more, choose between natural birth at 46,000 baht (2 nights) and caesarean section at 68,000 baht (3 nights). There is a separate package for twins; ask at the Women's Health Centre.

      The price covers the obstetrician, anaesthetist and paediatrician, the delivery room or operating theatre, a Standard single room with meals and nursing, and your baby's newborn vaccines and hearing screening. It does not cover antenatal care, phototherapy for jaundice or treatment of complications.

      To upgrade your room, you pay only the difference between the total nightly rate of the room you choose and that of a Standard single, as shown in the hospital's published room rates. A caesarean scheduled for an auspicious time between 22:00 and 06:00 carries an out-of-hours fee of 8,000 baht.

      Reserve from week 28 of pregnancy with a 5,000 baht deposit, which is deducted from the package price, and receive a free bag of baby essentials and 1 birth preparation class. Call 02-000-4150.
    - *rooms
  question: "We're interested in the caesarean package: one baby, daytime operation, but we'd like a Deluxe room for every night. What does that come to?"
  reference: "72,200 baht (the 68,000 baht package plus a room difference of 1,400 baht for 3 nights, which is 4,200 baht)."
  answerable: true

- id: healthcare-multi_passage-3
  domain: healthcare
  scenario: multi_passage
  context:
    - *preparation
    - *checkup
    - *vaccines
  question: "Plus bought in the app, with bone density added and the printed report posted to my home. What's the total?"
  reference: "6,570 baht (4,990 for Plus, 1,500 for bone density and 80 for delivery)."
  answerable: true

- id: healthcare-near_miss-1
  domain: healthcare
  scenario: near_miss
  context:
    - *maternity
  question: "I'm expecting twins and my doctor recommends a caesarean. How much is the caesarean package for twins?"
  answerable: false

- id: healthcare-near_miss-2
  domain: healthcare
  scenario: near_miss
  context:
    - *dental_fees
  question: "How much per tooth is a root canal on a molar, the one right at the back?"
  answerable: false

- id: healthcare-near_miss-3
  domain: healthcare
  scenario: near_miss
  context:
    - *checkup
  question: "If I buy Prime in the app for 9,900 and then can't make it, can I transfer it to my older sister?"
  answerable: false

- id: healthcare-follow_up_near_miss-1
  domain: healthcare
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "Which days is the orthodontist at the Bang Na branch?"
    - role: assistant
      content: "At Bang Na the orthodontist is in on Wednesdays and Saturdays from 10:00 to 19:00."
  context:
    - *braces
  question: "And which days at Rangsit? It's closer to my dorm."
  answerable: false

- id: healthcare-follow_up_near_miss-2
  domain: healthcare
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "How much is a video call with a GP?"
    - role: assistant
      content: "It's 450 baht per 15-minute consultation, available daily from 07:00 to 22:00."
    - role: user
      content: "Can I get a medical certificate in English too?"
    - role: assistant
      content: "Yes, you can request one on the My Documents screen in the app for 200 baht."
  context:
    - *telemedicine
  question: "Once I've requested it, how long until I get it?"
  answerable: false

- id: healthcare-follow_up_near_miss-3
  domain: healthcare
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "Does the Standard single have somewhere for a relative to sleep?"
    - role: assistant
      content: "Yes, it has a sofa bed for a relative, as well as a fridge and a microwave."
  context:
    - *rooms
  question: "If we order hospital meals for them too, how much extra is it a day?"
  answerable: false

- id: healthcare-empty_context-1
  domain: healthcare
  scenario: empty_context
  question: "I'm staying with a patient at Than Phikun Hospital. How much is overnight parking per night?"
  answerable: false

- id: healthcare-empty_context-2
  domain: healthcare
  scenario: empty_context
  question: "How many years does Bua Rabiang Dental Clinic guarantee its implants for?"
  answerable: false

- id: healthcare-empty_context-3
  domain: healthcare
  scenario: empty_context
  question: "My grandmother can barely walk. Does Lanthara Physio send physiotherapists to homes around Nonthaburi, and how is travel charged?"
  answerable: false
