- id: gadget-direct-1
  domain: gadget
  scenario: direct
  context:
    - &warranty |
      Kiravo product warranty terms (for official Thai-market devices)

      1. The warranty runs from the date on the receipt: 18 months for the handset, 12 months for the built-in battery, and 6 months for the charger and cable supplied in the box. Without a receipt, the Company counts from the date of first activation shown in its system.

      2. Customers who register in the My Kiravo app within 30 days of purchase receive a further 6 months of handset warranty. This benefit does not extend to the battery or in-box accessories.

      3. A battery still under warranty is replaced free of charge if the service centre finds that its maximum capacity is below 80% or that it is swollen. Once the warranty has expired, out-of-warranty repair rates apply.

      4. The warranty does not cover damage from drops or impact, liquid ingress, or repair by an unauthorised shop.

      5. Parts replaced under warranty are covered for 90 days from the day the device is collected, or until the original warranty ends, whichever is longer.

      6. Please back up your data and turn off device finding before sending a device for repair. The Company is not responsible for data lost during service.
  question: I bought my Kiravo phone 14 months ago and registered it in the app on day one. Battery health is now 76%. Can I get it replaced for free?
  reference: No. The battery warranty is 12 months and the registration extension does not cover the battery, so out-of-warranty rates apply.
  answerable: true

- id: gadget-direct-2
  domain: gadget
  scenario: direct
  context:
    - &returns |
      Frequently asked questions: exchanges and returns at Krarok IT

      Q: Can I return something if I change my mind?
      A: Yes, if the seal is unbroken. In-store purchases can be returned within 7 days of purchase, and online orders within 14 days of receiving the parcel. Yellow-tag (clearance) items and game top-up cards cannot be returned for a change of mind.

      Q: I opened it and found a factory fault. What should I do?
      A: Bring the item, box and receipt to any branch within 15 days for a new one. Yellow-tag items can be exchanged too, but you must come within 3 days. After the deadline, we will send the item to the service centre as a warranty claim for you instead of exchanging it.

      Q: How long does a refund take?
      A: Counting from the day the item passes inspection, cash and transfer payments are refunded to your bank account within 3 business days, and credit card payments made in full within 15 business days. For card instalments the bank must cancel the plan first, so it takes up to 45 days.

      Q: Do I have to return free gifts as well?
      A: Yes, all of them. If a gift has been used or lost, we deduct its value as shown on the receipt from your refund.
  question: Bought a yellow-tag speaker 5 days ago and it's crackled since I unboxed it. Can I swap it for a new one?
  reference: "Not any more: yellow-tag items must be exchanged within 3 days. The shop will send it to the service centre as a warranty claim instead."
  answerable: true

- id: gadget-direct-3
  domain: gadget
  scenario: direct
  context:
    - &delivery |
      Delivery of orders placed at krarok.example

      Standard delivery
      50 baht, or free on orders of 1,500 baht or more. Orders arrive in 1-2 business days in Greater Bangkok and 3-4 business days in other provinces. Island addresses carry a special-area surcharge of 80 baht per order, even when the order qualifies for free delivery.

      Same-day express
      Available only in Bangkok, Nonthaburi and Samut Prakan, for 120 baht whatever the order value. Payment must be made before 14:00 from Monday to Friday and before 11:00 on Saturday. There is no service on Sunday. Orders paid after the cut-off are delivered on the next day the service runs.

      Branch pickup
      Free. We text you a pickup code when your order is ready and hold it for 5 days. If it is not collected, the order is cancelled and refunded automatically.

      Cash on delivery
      Available with standard delivery on goods totalling no more than 10,000 baht, for a fee of 30 baht per order. We recommend filming the unboxing as evidence in case of damage in transit.
  question: I'm in Nonthaburi. If I choose express delivery and pay at noon on Saturday, which day will my order be delivered?
  reference: Monday, because Saturday's cut-off is 11:00 and there is no express service on Sunday.
  answerable: true

- id: gadget-english_document-1
  domain: gadget
  scenario: english_document
  context:
    - &watch_guide |
      Tempiq Stride watches: battery and water guide

      How long a charge lasts depends mostly on the display and on satellite tracking. In everyday use, the Stride 3 runs for up to 9 days, or 4 days with the always-on display enabled. The larger Stride 3 Trail runs for up to 16 days, or 7 days with the always-on display. During continuous GPS recording, expect 20 hours from the Stride 3 and 42 hours from the Trail.

      Both watches use the same magnetic charging puck. The Stride 3 goes from empty to full in about 70 minutes. Dry the contacts before charging, as sweat left on them can cause corrosion.

      The Stride 3 is suitable for rain and pool swimming, but should not be worn in the sea. The Trail can also be used for sea swimming and snorkelling at the surface, provided you rinse it in fresh water within an hour of getting out. Neither watch is made for scuba diving, saunas or hot showers.

      Water Lock turns on automatically when you start a swim workout. To turn it off, hold the lower button for three seconds. Swap leather straps for silicone before getting into the water.
  question: I'm off to the islands next week. Can I wear my Stride 3 Trail to snorkel over the coral, and does it need any special care?
  reference: Yes, for snorkelling at the surface, but rinse it in fresh water within an hour of getting out, and swap a leather strap for silicone first.
  answerable: true

- id: gadget-english_document-2
  domain: gadget
  scenario: english_document
  context:
    - &premium_terms |
      Tempiq Coach subscription terms (Thailand)

      Tempiq Coach adds adaptive training plans and detailed sleep reports to the Tempiq app. An Individual plan costs THB 149 a month or THB 1,290 a year. A Family plan, for up to four people including the payer, costs THB 249 a month.

      Activating a new Stride watch starts a 90-day free trial. Watches bought as certified refurbished come with a 30-day trial instead. Each account is entitled to one trial, however many watches it activates. The trial turns into a monthly Individual plan unless you cancel at least 24 hours before it ends.

      Monthly payments are non-refundable. An annual payment is refunded in full if you cancel within 14 days of the first annual charge; for an annual renewal, that window is 7 days. After the window closes no refund is given, and you keep access until the end of the paid period.

      When a subscription ends, step counts, heart rate and workout history remain available at no cost. Sleep reports can be downloaded as PDF files for a further 60 days and are then deleted.
  question: My annual Tempiq Coach plan renewed for a second year and my card was charged 10 days ago. Will I get a refund if I cancel today?
  reference: No. An annual renewal must be cancelled within 7 days of the charge, but you keep access until the end of the paid period.
  answerable: true

- id: gadget-english_document-3
  domain: gadget
  scenario: english_document
  context:
    - *premium_terms
  question: Bought a certified refurbished Stride watch and just opened my first account. How many days of Coach do I get free?
  reference: A 30-day free trial.
  answerable: true

- id: gadget-follow_up-1
  domain: gadget
  scenario: follow_up
  history:
    - role: user
      content: My Buds 2 only play on one side. What do I do?
    - role: assistant
      content: Please try wiping the charging contacts with dry cotton wool first.
    - role: user
      content: Wiped them. No change.
    - role: assistant
      content: Put both earbuds in the case, open the lid and hold the button on the back for 12 seconds, until the light flashes orange three times.
  context:
    - &earbuds |
      Tempiq Buds 2 manual, chapter 3: Controls and status light

      Touch controls
      Double-tap either earbud to play or pause. Triple-tap the right earbud to skip a track. Touch and hold the left earbud for 2 seconds to switch between noise cancelling and ambient mode.

      Status light on the charging case
      - Solid green: case battery above 50%
      - Solid orange: case battery at 20-50%
      - Solid red: case battery below 20%
      - Flashing white: ready to pair
      - Flashing red: too hot; unplug the cable and leave it for 30 minutes

      Pairing and resetting
      To pair with a new device, put both earbuds in the case, leave the lid open and hold the button on the back of the case for 3 seconds.

      If sound comes from one side only, first wipe the charging contacts with dry cotton wool. If that does not help, reset by putting both earbuds in the case, opening the lid and holding the same button for 12 seconds, until the light flashes orange three times. A reset clears the list of paired devices and custom touch controls. EQ settings are stored in your Tempiq app account and come back automatically when you reconnect.
  question: What will I lose if I do that? The EQ I tuned as well?
  reference: "The paired device list and custom touch controls are cleared. The EQ is not lost: it is stored in your app account and returns when you reconnect."
  answerable: true

- id: gadget-follow_up-2
  domain: gadget
  scenario: follow_up
  history:
    - role: user
      content: My K8 Pro is out of warranty. How much is a new battery, including labour?
    - role: assistant
      content: The battery is 1,290 baht and labour is 300 baht, so 1,590 baht in total.
  context:
    - &repair_prices |
      Kiravo service centre out-of-warranty repair rates
      Effective 1 February 2026

      The table shows prices of genuine parts in baht. They exclude labour of 300 baht per job (several repairs done together incur labour once). All prices include VAT.

      | Model | Screen assembly | Battery | Back cover | Charging port |
      |---|---|---|---|---|
      | K8 Lite | 1,890 | 790 | 450 | 390 |
      | K8 | 3,290 | 990 | 850 | 490 |
      | K8 Pro | 5,900 | 1,290 | 1,450 | 690 |
      | K7 Pro | 4,600 | 1,090 | 1,150 | 590 |

      Staff always give an estimate for the customer to approve before work begins. If the customer decides against the repair after inspection, there is a 150 baht inspection fee.

      Battery and charging port replacements are ready within 2 hours while you wait. Screen and back cover replacements take 2 business days, as the sealant must set and be tested for leaks. For other parts, call 02-000-4100, daily from 10:00 to 19:00.
  question: And for my partner's K7 Pro? I'd bring that in another day.
  reference: 1,390 baht (1,090 baht for the battery and 300 baht for labour).
  answerable: true

- id: gadget-follow_up-3
  domain: gadget
  scenario: follow_up
  history:
    - role: user
      content: I ordered a tablet online on 10-month credit card instalments. It arrived 9 days ago and is still sealed. Can I return it? It isn't a yellow-tag item.
    - role: assistant
      content: Yes. Sealed online purchases can be returned within 14 days of receiving the parcel.
  context:
    - *returns
  question: How long would I wait for the money in my case?
  reference: Up to 45 days from the day the item passes inspection, because it was paid by card instalments.
  answerable: true

- id: gadget-multi_passage-1
  domain: gadget
  scenario: multi_passage
  context:
    - &launch |
      Press release: Kiravo (Thailand) launches the Kiravo K8 Series

      Bangkok, 15 January 2026 - Kiravo has unveiled three new smartphones featuring long battery life and screens that stay readable in sunlight. They go on sale nationwide on 23 January.

      The flagship K8 Pro has a 6.8-inch OLED screen, a 108-megapixel main camera and a 5x optical zoom lens. Its 5,400 mAh battery supports 90-watt wired fast charging. The launch price is 24,900 baht for 256 GB and 28,900 baht for 512 GB.

      The standard K8 has a 6.4-inch OLED screen, a 64-megapixel main camera, a 5,000 mAh battery and 65-watt fast charging. It costs 15,900 baht for 128 GB and 17,900 baht for 256 GB.

      The entry-level K8 Lite is aimed at students and delivery riders, with a 6.6-inch LCD screen, the largest battery in the series at 6,000 mAh, and a 3.5 mm headphone jack. It has 128 GB of storage and costs 7,490 baht.

      All three support 5G and come with a charger in the box. Try them at any Krarok IT branch or see kiravo.example for details.
    - *delivery
    - &trade_in |
      Trade-in is back! At Krarok IT, 1 March - 30 April 2026

      Don't put your old phone in a drawer just yet. Trade it for a discount on the Kiravo K8 Series. Appraisal is free in store and takes 15 minutes.

      | Phone traded in | Grade A | Grade B | Grade C |
      |---|---|---|---|
      | Kiravo K7 Pro | 7,500 baht | 5,800 baht | 2,500 baht |
      | Kiravo K7 | 4,800 baht | 3,600 baht | 1,500 baht |
      | Kiravo K6 | 2,400 baht | 1,700 baht | 700 baht |

      Grade A means fully working with no marks. Grade B means fully working with scratches or dents but no cracked screen. Grade C means a cracked or burned-in screen, but the phone still turns on. Kiravo models not in the table can be traded in too; ask in store for a valuation.

      There's more! Trade up to a K8 Pro for an extra 2,000 baht off, or to a K8 for an extra 1,000 baht off (no extra discount on the K8 Lite). Discounts come off the new phone's launch price.

      One old phone can be traded towards one new phone. You must show your original national ID card and sign out of every account on the phone before handing it over. Discounts cannot be exchanged for cash.
  question: I have a fully working K7 with scratched edges but no cracks in the screen. If I trade it in for a 256 GB K8 Pro during the March promotion, how much do I have to pay?
  reference: 19,300 baht (24,900 baht less 3,600 baht for the grade B trade-in and the extra 2,000 baht discount).
  answerable: true

- id: gadget-multi_passage-2
  domain: gadget
  scenario: multi_passage
  context:
    - &care_email |
      Subject: Your Krarok Care protection plan is confirmed

      Dear valued customer,

      Thank you for taking out the Krarok Care Plus plan for your Kiravo K8 Pro. We have received your payment of 1,990 baht. Cover starts on 10 February 2026 and ends on 9 February 2027.

      The plan covers accidental screen breakage and water damage, up to 2 claims in total over its term. For a broken screen you contribute 500 baht on the first claim and 1,200 baht on the second. For water damage you contribute 1,800 baht each time. In both cases there are no further labour or parts charges. Loss and theft are not covered.

      After an accident, please file a claim at care.krarok.example within 10 days with photos of the phone, then hand it in at any branch. While it is being repaired, you can borrow a spare phone against a 1,000 baht deposit.

      To move to the Max plan, which adds home pickup and delivery, please call 02-000-4255 within 30 days of the start of cover.

      Yours sincerely,
      After-sales Service, Krarok IT
    - *earbuds
    - *repair_prices
  question: I dropped my K8 Pro and broke the screen. How much cheaper is a first claim on Krarok Care Plus than paying the Kiravo service centre myself, labour included? Leave out the cost of the plan.
  reference: 5,700 baht cheaper (paying yourself costs 5,900 + 300 = 6,200 baht, against a 500 baht contribution on the first claim).
  answerable: true

- id: gadget-multi_passage-3
  domain: gadget
  scenario: multi_passage
  context:
    - *warranty
    - *launch
    - *delivery
  question: One K8 Lite at launch price from the Krarok IT website, standard delivery to the island of Koh Tao, cash on delivery. How much do I need to have ready in all?
  reference: 7,600 baht (7,490 baht for the phone, free delivery, the 80 baht island surcharge and the 30 baht cash-on-delivery fee).
  answerable: true

- id: gadget-near_miss-1
  domain: gadget
  scenario: near_miss
  context:
    - *launch
  question: How many watts does the K8 Lite fast-charge at?
  answerable: false

- id: gadget-near_miss-2
  domain: gadget
  scenario: near_miss
  context:
    - *repair_prices
  question: Could you tell me the part price of a screen assembly for the regular Kiravo K7, not the Pro?
  answerable: false

- id: gadget-near_miss-3
  domain: gadget
  scenario: near_miss
  context:
    - *earbuds
  question: The light on my Buds 2 case won't stop flashing purple. What does that mean?
  answerable: false

- id: gadget-follow_up_near_miss-1
  domain: gadget
  scenario: follow_up_near_miss
  history:
    - role: user
      content: How many claims can I make on the Krarok Care Plus plan?
    - role: assistant
      content: Up to 2 claims in total for screen breakage and water damage over the plan's term.
  context:
    - *care_email
  question: What if I upgrade to Max? How much more would I pay?
  answerable: false

- id: gadget-follow_up_near_miss-2
  domain: gadget
  scenario: follow_up_near_miss
  history:
    - role: user
      content: Can the Stride 3 and Stride 3 Trail share a charger?
    - role: assistant
      content: Yes, both use the same magnetic charging puck.
    - role: user
      content: How long does the regular one take from empty to full?
    - role: assistant
      content: The Stride 3 takes about 70 minutes.
  context:
    - *watch_guide
  question: And the other one? How many minutes?
  answerable: false

- id: gadget-follow_up_near_miss-3
  domain: gadget
  scenario: follow_up_near_miss
  history:
    - role: user
      content: How much would I get for a fully working K6 without a mark on it?
    - role: assistant
      content: That is grade A, which gets you 2,400 baht off.
  context:
    - *trade_in
  question: My mum has a K6 Pro in just the same condition. How much for that one?
  answerable: false

- id: gadget-empty_context-1
  domain: gadget
  scenario: empty_context
  question: How many points does a Krarok IT member need to redeem a 500 baht discount coupon?
  answerable: false

- id: gadget-empty_context-2
  domain: gadget
  scenario: empty_context
  question: What time does the Kiravo service centre in Khon Kaen close on Sundays?
  answerable: false

- id: gadget-empty_context-3
  domain: gadget
  scenario: empty_context
  question: My Tempiq Loop ring is one size too big, my own mistake when ordering. What does the brand charge to change the size?
  answerable: false
