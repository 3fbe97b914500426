- id: automotive-direct-1
  domain: automotive
  scenario: direct
  context:
    - &warranty |
      New vehicle warranty conditions, Veltara Motor (Thailand)

      1. The warranty starts on the delivery date and ends at the time or distance limit, whichever comes first. Remaining cover transfers to a new owner.

      2. The vehicle, engine and transmission are covered for 5 years or 150,000 km. Vehicles used for hire or rental, including app-based ride services, are covered for 3 years or 100,000 km.

      3. The following parts have their own warranty periods:
      - 12-volt battery: 1 year or 20,000 km
      - Shock absorbers and suspension bushes: 2 years or 50,000 km
      - Centre screen and reversing camera: 3 years, unlimited distance

      4. The warranty does not cover wear parts, namely brake pads, wiper blades and filters, or damage from accidents, flooding, rodents or gas conversion. Tyres are subject to the tyre manufacturer's conditions.

      5. The owner must have the vehicle serviced every 10,000 km or 6 months, with a grace of no more than 1,000 km or 30 days. Beyond this, the company may reject claims for damage resulting from lack of maintenance.
  question: "Private car, a year and a half old, 58,000 km on it. A front shock absorber is leaking. Can I still claim under warranty?"
  reference: "No. Shock absorbers are covered for 2 years or 50,000 km, whichever comes first, and the car is past the distance limit."
  answerable: true

- id: automotive-direct-2
  domain: automotive
  scenario: direct
  context:
    - &recall |
      Subject: Invitation to bring your vehicle in for a free inspection and part replacement (code RC-6903)

      Dear Veltara Torran pickup owner,

      We have found that the fuel hose clamp on some Torran vehicles may loosen after long use, allowing fuel to seep. The affected vehicles are two-wheel-drive models built from March to August 2024 and four-wheel-drive models built from March to November 2024. Vehicles built outside these periods use a different batch of parts and are not affected.

      Two-wheel-drive models will have the clamp replaced, which takes about 40 minutes. Four-wheel-drive models will have both the clamp and the fuel hose replaced, which takes about 2 and a half hours. You are eligible even if the warranty has expired or the vehicle has changed owners.

      You may drive as normal while waiting for your appointment, but if you smell fuel or see stains under the vehicle, please stop using it and call 02-000-6399 for a free tow.

      If you have already paid to have this fault repaired, submit the receipt at a service centre by 30 December 2026 for a refund.

      Yours sincerely,
      After-Sales Service, Veltara Motor (Thailand)
  question: "Torran four-wheel drive, built October 2024, bought second-hand. Is it in this recall? If so, what gets replaced and how long is the wait?"
  reference: "Yes, even though it has changed owners. Both the clamp and the fuel hose are replaced free, which takes about 2 and a half hours."
  answerable: true

- id: automotive-direct-3
  domain: automotive
  scenario: direct
  context:
    - &tyres |
      Veltara Sora Owner's Manual, Section 7: Tyres and wheels

      Check tyre pressures at least once a month with the tyres cold, meaning after the car has stood for 3 hours or more or been driven no more than 2 km. Do not let air out of hot tyres, even if the reading is higher than specified.

      | Tyre size | Load | Front (psi) | Rear (psi) |
      |---|---|---|---|
      | 185/60 R15 | 1-3 people | 32 | 30 |
      | 185/60 R15 | 4-5 people or full luggage | 34 | 36 |
      | 205/45 R17 | 1-3 people | 35 | 33 |
      | 205/45 R17 | 4-5 people or full luggage | 36 | 39 |

      After inflating or rotating the tyres, reset the pressure warning system: park, turn the switch to ON and hold the SET button below the steering wheel until the warning light flashes 3 times. If the light is still on after 10 minutes of driving, take the car to a service centre.

      The spare under the boot floor is for temporary use. It must be inflated to 60 psi and used at no more than 80 km/h for no more than 100 km. When changing a wheel, tighten the nuts firmly in a diagonal pattern, then have a technician check them with a torque wrench as soon as possible.

      Warning: never get under the car while it is raised on the supplied jack.
  question: "I'm driving my Sora home to Ubon this Songkran with 5 of us in the car. It has 17-inch wheels. What pressures should I use front and rear?"
  reference: "36 psi at the front and 39 psi at the rear, measured with the tyres cold."
  answerable: true

- id: automotive-english_document-1
  domain: automotive
  scenario: english_document
  context:
    - &charging |
      Orvina Charge public network: tariffs and station rules

      Sessions are started in the Orvina app and billed to your saved card. All prices include VAT.

      | Charger | Peak (THB/kWh) | Off-peak (THB/kWh) |
      |---|---|---|
      | AC 22 kW | 7.00 | 5.50 |
      | DC 60 kW | 8.20 | 6.30 |
      | DC 150 kW | 9.40 | 7.10 |

      Peak hours are 09:00 to 22:00, Monday to Friday. Weekday nights, weekends and public holidays are off-peak. The rate in force when you plug in applies to the whole session.

      Please move your car once charging ends. At DC chargers an idle fee of THB 8 a minute starts after a 10-minute grace period, up to THB 400 a session. At AC chargers the grace period is 30 minutes and the fee is THB 2 a minute.

      You can reserve a DC connector up to 2 hours ahead for THB 30, which is deducted from your charging bill. We hold the connector for 15 minutes past the reserved time, after which the fee is forfeited.

      The app also works at partner stations, marked in orange on the map. Partners set their own energy prices and idle fees, which are shown before you start. If a connector will not release, call 02-000-8599 at any hour.
  question: "I plugged in at a DC 150 kW charger at 9:40 on an ordinary Wednesday night and finished at 10:20. What do I pay per unit?"
  reference: "9.40 baht per kWh for the whole session, because the rate at plug-in applies and that was still in peak hours."
  answerable: true

- id: automotive-english_document-2
  domain: automotive
  scenario: english_document
  context:
    - |
      Veltara Assist: roadside assistance terms

      Every new Veltara includes Standard cover for 5 years from delivery. Owners may upgrade to Plus for THB 1,490 a year. Help is available around the clock on 02-000-6399 anywhere in mainland Thailand and on Phuket.

      Both plans include jump starts, fitting your spare wheel and lockout help, with no limit on call-outs. If you run out of fuel, we deliver up to 10 litres; the fuel is free once a year on Plus and charged at pump price on Standard.

      When a mechanical breakdown cannot be fixed on the spot, we tow the vehicle to the nearest Veltara service centre. Standard covers the first 40 km and Plus the first 150 km. Further distance is charged at THB 30 per km, payable to the driver. Towing after a collision is not included; please contact your insurer.

      Plus members who break down more than 100 km from home, and whose vehicle cannot be repaired the same day, may choose either a hotel for up to 2 nights at up to THB 1,800 a night or a replacement car for up to 3 days. The two benefits cannot be combined.

      Help arranged without first calling Veltara Assist will not be reimbursed.
  question: "My engine died on the road in Korat. The mechanic couldn't fix it there, so it needs a 65 km tow to the nearest service centre. I only have the Standard plan. How much of the tow do I pay?"
  reference: "750 baht. Standard covers the first 40 km, and the remaining 25 km costs 30 baht per km."
  answerable: true

- id: automotive-english_document-3
  domain: automotive
  scenario: english_document
  context:
    - |
      Orvina Lumo Owner's Handbook: looking after the high-voltage battery

      The Lumo City uses a lithium iron phosphate (LFP) pack. Leave its charge limit at 100% and charge it fully at least once a week so that the range estimate stays accurate. The Touring and Performance use a nickel-based (NMC) pack. For these, set the limit to 80% for daily driving and charge to 100% just before a long trip.

      DC fast charging is safe for regular use, but we recommend a slow AC charge after every four consecutive DC sessions to let the cells balance. Charging slows noticeably above 80%, and may also slow after sustained high-speed driving in hot weather. This is not a fault.

      If the car will be parked for more than 14 days, leave an LFP pack at 60-70% and an NMC pack at 45-55%. Park in the shade, unplug the cable and switch off Guard Mode, which uses about 3% of the charge a day. Check the level in the app every month and recharge if it falls below 20%.

      Never leave the car below 5% for more than 48 hours. If the underside has been struck hard or the car has stood in floodwater, do not charge it; call Orvina on 02-000-8599 to arrange an inspection.
  question: "I'm going abroad for a month and leaving my Lumo Touring parked at home. What percentage should I leave the battery at?"
  reference: "45-55%, as the Touring has an NMC pack and will be parked for more than 14 days."
  answerable: true

- id: automotive-follow_up-1
  domain: automotive
  scenario: follow_up
  history:
    - role: user
      content: "I'm applying for new car finance. How many months of bank statements do I need? I'm a salaried employee."
    - role: assistant
      content: "Salaried employees need 3 months of statements."
  context:
    - &finance |
      Panalada Leasing: questions and answers on new car hire purchase

      What is the interest rate?
      We charge a flat annual rate on the amount financed, which is the car's price after discounts and the down payment. With 25% or more down, the rate is 2.00% over 48 instalments and 2.40% over 60. With at least 15% but less than 25% down, it is 2.60% over 48 instalments and 3.00% over 60. These rates apply to new cars, both combustion and electric. For second-hand cars, see the used car finance page.

      Do I need a guarantor?
      Not if you put at least 20% down and your monthly income is at least 2 times the instalment. If either condition is not met, you need 1 guarantor.

      Which documents do I need?
      Salaried employees need an ID card, house registration, their latest payslip and 3 months of bank statements. Freelancers need an ID card, house registration, a withholding tax certificate (50 Tawi) and 12 months of statements. Business owners need an ID card, house registration, commercial registration and 6 months of statements.

      When will I hear?
      Within 2 working days of our receiving all documents. Approval is valid for 60 days. For more information, call 02-000-7400.
  question: "And what about my sister, who freelances?"
  reference: "Freelancers need 12 months of bank statements."
  answerable: true

- id: automotive-follow_up-2
  domain: automotive
  scenario: follow_up
  history:
    - role: user
      content: "Torran diesel, 30,000 km service. How much?"
    - role: assistant
      content: "2,450 baht in total: 1,900 baht for parts and 550 baht for labour."
    - role: user
      content: "What kind of engine oil is that with?"
    - role: assistant
      content: "That price is with semi-synthetic oil."
  context:
    - &service |
      Veltara service centre scheduled maintenance prices, 2026

      This table gives prices for the Sora 1.5 petrol saloon and the Torran 2.4 diesel pickup, in baht including VAT. For hybrid models, please ask a service adviser.

      | Distance | Sora parts | Sora labour | Torran parts | Torran labour |
      |---|---|---|---|---|
      | 10,000 km | 1,250 | Free | 1,900 | Free |
      | 20,000 km | 1,800 | Free | 2,650 | Free |
      | 30,000 km | 1,250 | 450 | 1,900 | 550 |
      | 40,000 km | 4,200 | 1,100 | 6,000 | 1,400 |
      | 50,000 km | 1,250 | 450 | 1,900 | 550 |

      Parts prices include semi-synthetic engine oil and an oil filter. Upgrading to fully synthetic oil adds 600 baht for the Sora and 950 baht for the Torran. The 40,000 km service also replaces the transmission fluid, brake fluid and air filter, so it takes about 3 hours. The other services in the table take about 1 hour.

      If the technician finds further work that should be done, the centre will always quote a price and wait for the customer's approval first. Book on 02-000-6300 or in the My Veltara app.
  question: "Make it fully synthetic. What's the total?"
  reference: "3,400 baht: 2,450 baht plus 950 baht for the Torran's fully synthetic oil upgrade."
  answerable: true

- id: automotive-follow_up-3
  domain: automotive
  scenario: follow_up
  history:
    - role: user
      content: "Which Lumo trim has the longest range?"
    - role: assistant
      content: "The Touring, with 480 km per charge on the NEDC standard."
  context:
    - &ev_prices |
      Orvina Auto announces prices for the Orvina Lumo, a family electric car in 3 trims

      Bangkok, 20 March 2026 - Orvina Auto has announced official prices for the Lumo, a 5-seat electric crossover assembled at its Rayong plant. Bookings open today at showrooms nationwide.

      The City costs 680,000 baht and has a 45 kWh battery with a range of 360 km per charge. The Touring costs 800,000 baht, has a 60 kWh battery with a range of 480 km, and adds a surround-view camera and power tailgate. The top Performance trim costs 960,000 baht and also has a 60 kWh battery, but with dual-motor all-wheel drive, a range of 430 km and 0-100 km/h in 4.9 seconds. All range figures follow the NEDC standard.

      Customers who book by 30 April 2026 get 1 year of free first-class insurance on every trim. The Touring and Performance also come with a free home charger and installation, while City buyers can purchase the same package for 15,000 baht.

      The 5,000 baht booking deposit is fully refundable if finance is declined. Deliveries of the City and Touring begin in May, and of the Performance in August.
  question: "How much is that one, and which month do deliveries start?"
  reference: "The Touring costs 800,000 baht, and deliveries start in May 2026."
  answerable: true

- id: automotive-multi_passage-1
  domain: automotive
  scenario: multi_passage
  context:
    - *service
    - *warranty
    - &campaign |
      Drive easy this wet season with the "Veltara Rain Ready" campaign, 1 June to 31 July 2026

      The rain is here. Is your car ready? Drop in at any Veltara service centre nationwide for a free 30-point check covering brakes, tyres, lights and wipers, with no minimum spend.

      It's even better value if a service is due. Vehicles up to 4 years old get 10% off scheduled service parts, and vehicles over 4 years old get 20% off, with age counted from delivery. The discount excludes labour, and you must book in the My Veltara app at least 1 day ahead.

      Extra deals throughout the campaign:
      - Front wiper blades at 590 baht a pair, normally 820 baht
      - Air-conditioning evaporator cleaning without removal at 990 baht
      - Buy 3 tyres and get 1 free for 15-17 inch rims, with free balancing

      Bills of 5,000 baht or more after discounts can be paid at 0% over 6 months with participating credit cards. None of these offers applies to paint and body work or insurance claims, and they cannot be exchanged for cash. Find your nearest centre at veltara.example.
  question: "My Sora 1.5 petrol is 2 years old. I booked a week ahead in the app for the 40,000 km service on 15 July 2026, with the regular oil. What will I pay after the promotion?"
  reference: "4,880 baht: parts of 4,200 baht less 10%, which is 3,780 baht, plus 1,100 baht for labour."
  answerable: true

- id: automotive-multi_passage-2
  domain: automotive
  scenario: multi_passage
  context:
    - &home_charger |
      From: homecharge@orvina.example
      Subject: Getting your home ready for the charger installation

      Hello,

      Thank you for choosing Orvina. Our technicians will call within 3 working days to arrange a site survey. In the meantime, here is a summary.

      The standard installation package, whether free or purchased, includes a 7 kW charger, a circuit breaker, a residual current device, an earth rod and up to 15 metres of cable from the main panel to the installation point. Extra cable costs 400 baht per metre. If there is no wall to mount on and a post is needed, the post costs an extra 3,500 baht.

      Your home needs a 30(100) amp meter. If yours is still 15(45) amp, please have the electricity authority upgrade it before installation day, at your own expense. For a condominium, we also need written consent from the building's management.

      There is no travel charge in Bangkok and its surrounding provinces; elsewhere it is a flat 1,500 baht. Installation takes about half a day. We guarantee the charger for 3 years and the wiring work for 1 year from the installation date.

      The Orvina Home Charge team
      Tel. 02-000-8500
    - *finance
    - *ev_prices
  question: "I'm buying a new Lumo Touring at list price with 200,000 down, over 48 instalments with Panalada. What rate do I get, and how much is the interest over the whole contract?"
  reference: "A flat 2.00% a year, as the down payment is 25% of the 800,000 baht price. On 600,000 baht financed over 4 years, total interest is 48,000 baht."
  answerable: true

- id: automotive-multi_passage-3
  domain: automotive
  scenario: multi_passage
  context:
    - *ev_prices
    - *recall
    - *home_charger
  question: "I booked a Lumo City on 10 April 2026 and want a charger at my house in Khon Kaen too. I already have a 30(100) meter, it can go on the wall, and the cable run is 20 metres. What is the total for the charger and installation?"
  reference: "18,500 baht: 15,000 baht for the City's charger package, 2,000 baht for 5 metres of extra cable and the 1,500 baht travel charge."
  answerable: true

- id: automotive-near_miss-1
  domain: automotive
  scenario: near_miss
  context:
    - *service
  question: "How much are the parts for the 20,000 km service on a Sora Hybrid?"
  answerable: false

- id: automotive-near_miss-2
  domain: automotive
  scenario: near_miss
  context:
    - *finance
  question: "I've got my eye on a used 2022 car. With 25% down over 60 instalments, what annual rate does Panalada charge?"
  answerable: false

- id: automotive-near_miss-3
  domain: automotive
  scenario: near_miss
  context:
    - *warranty
  question: "How many years or kilometres of warranty do the tyres fitted to a new Veltara have?"
  answerable: false

- id: automotive-follow_up_near_miss-1
  domain: automotive
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "Sora on 15-inch wheels, just me in the car. What tyre pressures?"
    - role: assistant
      content: "32 psi at the front and 30 psi at the rear, measured cold."
  context:
    - *tyres
  question: "And if I switch to 195/55 R16, what does Veltara specify?"
  answerable: false

- id: automotive-follow_up_near_miss-2
  domain: automotive
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "When does the service centre's rainy season promotion end?"
    - role: assistant
      content: "It runs until 31 July 2026."
    - role: user
      content: "How much is the air-con evaporator cleaning?"
    - role: assistant
      content: "Without removal, the campaign price is 990 baht."
  context:
    - *campaign
  question: "What's the normal price if I have it done after the promotion ends?"
  answerable: false

- id: automotive-follow_up_near_miss-3
  domain: automotive
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "If I finish at an Orvina DC charger and don't move the car, is there a penalty?"
    - role: assistant
      content: "There is an idle fee of 8 baht a minute after the first 10 minutes, up to 400 baht a session."
  context:
    - *charging
  question: "What about the partner chargers with the orange pins? How much a minute?"
  answerable: false

- id: automotive-empty_context-1
  domain: automotive
  scenario: empty_context
  question: "I've lost the remote key for my Veltara Sora. How much is a new one from the service centre, and how many days does it take?"
  answerable: false

- id: automotive-empty_context-2
  domain: automotive
  scenario: empty_context
  question: "What time does the Orvina Bang Na service centre close on Sundays?"
  answerable: false

- id: automotive-empty_context-3
  domain: automotive
  scenario: empty_context
  question: "I've paid my last car instalment with Panalada Leasing. Could you tell me what the company charges to transfer the registration book?"
  answerable: false
