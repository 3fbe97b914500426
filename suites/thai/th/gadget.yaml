- id: gadget-direct-1
  domain: gadget
  scenario: direct
  context:
    - &warranty |
      เงื่อนไขการรับประกันผลิตภัณฑ์ Kiravo (สำหรับเครื่องศูนย์ไทย)

      1. ระยะเวลารับประกันนับจากวันที่ในใบเสร็จรับเงิน ตัวเครื่องโทรศัพท์ 18 เดือน แบตเตอรี่ในตัวเครื่อง 12 เดือน หัวชาร์จและสายชาร์จที่มาในกล่อง 6 เดือน กรณีไม่มีใบเสร็จ บริษัทฯ จะนับจากวันที่เปิดใช้งานเครื่องครั้งแรกตามที่ปรากฏในระบบ

      2. ลูกค้าที่ลงทะเบียนในแอป My Kiravo ภายใน 30 วันนับจากวันที่ซื้อ จะได้รับการขยายประกันตัวเครื่องอีก 6 เดือน ทั้งนี้ สิทธิ์ดังกล่าวไม่รวมถึงแบตเตอรี่และอุปกรณ์ในกล่อง

      3. แบตเตอรี่ที่ยังอยู่ในระยะประกันจะได้รับการเปลี่ยนโดยไม่มีค่าใช้จ่าย เมื่อศูนย์บริการตรวจพบว่าความจุสูงสุดต่ำกว่า 80% หรือมีอาการบวม หากพ้นระยะประกันแล้ว คิดค่าใช้จ่ายตามอัตราค่าซ่อมนอกประกัน

      4. การรับประกันไม่ครอบคลุมความเสียหายจากการตกกระแทก ของเหลวเข้าเครื่อง หรือการแกะซ่อมโดยร้านที่ไม่ได้รับการแต่งตั้ง

      5. อะไหล่ที่เปลี่ยนให้ภายใต้การรับประกัน จะได้รับความคุ้มครองต่อ 90 วันนับจากวันรับเครื่องคืน หรือจนสิ้นสุดประกันเดิม แล้วแต่ระยะใดจะยาวกว่า

      6. โปรดสำรองข้อมูลและปิดระบบค้นหาเครื่องก่อนส่งซ่อม บริษัทฯ ไม่รับผิดชอบต่อข้อมูลที่สูญหายระหว่างการให้บริการ
  question: ซื้อมือถือ Kiravo มา 14 เดือน ลงทะเบียนในแอปตั้งแต่วันแรกเลย ตอนนี้สุขภาพแบตเหลือ 76% เปลี่ยนฟรีได้ไหมครับ
  reference: ไม่ได้ แบตเตอรี่รับประกัน 12 เดือน และการขยายประกันจากการลงทะเบียนไม่รวมแบตเตอรี่ จึงต้องจ่ายตามอัตราค่าซ่อมนอกประกัน
  answerable: true

- id: gadget-direct-2
  domain: gadget
  scenario: direct
  context:
    - &returns |
      คำถามที่พบบ่อย: เปลี่ยน/คืนสินค้า ร้านกระรอกไอที

      ถาม: ซื้อไปแล้วเปลี่ยนใจ คืนได้ไหม
      ตอบ: ได้ค่ะ ถ้ายังไม่แกะซีล ซื้อหน้าร้านคืนได้ภายใน 7 วันนับจากวันซื้อ สั่งออนไลน์คืนได้ภายใน 14 วันนับจากวันรับพัสดุ ยกเว้นสินค้าป้ายเหลือง (ล้างสต็อก) และบัตรเติมเกมที่ไม่รับคืนกรณีเปลี่ยนใจ

      ถาม: แกะใช้แล้วเจอว่าเครื่องมีปัญหาจากโรงงาน ทำยังไงดี
      ตอบ: นำสินค้าพร้อมกล่องและใบเสร็จมาเปลี่ยนชิ้นใหม่ได้ทุกสาขาภายใน 15 วันค่ะ สินค้าป้ายเหลืองก็เปลี่ยนได้ แต่ต้องมาภายใน 3 วัน หากเลยกำหนด ทางร้านจะช่วยส่งเคลมศูนย์ให้แทนการเปลี่ยนชิ้นใหม่

      ถาม: กี่วันถึงจะได้เงินคืน
      ตอบ: นับจากวันที่สินค้าผ่านการตรวจสภาพ ถ้าจ่ายด้วยเงินสดหรือโอน จะได้คืนเข้าบัญชีภายใน 3 วันทำการ บัตรเครดิตแบบรูดเต็มจำนวนภายใน 15 วันทำการ ส่วนรายการผ่อนผ่านบัตรต้องรอธนาคารยกเลิกแผนผ่อนก่อน จึงใช้เวลาไม่เกิน 45 วันค่ะ

      ถาม: ของแถมต้องคืนด้วยหรือเปล่า
      ตอบ: ต้องคืนให้ครบค่ะ ถ้าแกะใช้หรือทำหายไปแล้ว ทางร้านขอหักมูลค่าของแถมตามที่ระบุในใบเสร็จออกจากยอดเงินคืน
  question: ลำโพงป้ายเหลืองซื้อมา 5 วัน เสียงแตกตั้งแต่แกะกล่อง เปลี่ยนตัวใหม่ได้มั้ย
  reference: เปลี่ยนไม่ได้แล้ว เพราะสินค้าป้ายเหลืองต้องนำมาเปลี่ยนภายใน 3 วัน แต่ร้านจะช่วยส่งเคลมศูนย์ให้
  answerable: true

- id: gadget-direct-3
  domain: gadget
  scenario: direct
  context:
    - &delivery |
      การจัดส่งสินค้าสำหรับคำสั่งซื้อทาง krarok.example

      ส่งแบบมาตรฐาน
      ค่าส่ง 50 บาท ฟรีเมื่อซื้อครบ 1,500 บาท กรุงเทพฯ และปริมณฑลได้รับใน 1-2 วันทำการ ต่างจังหวัด 3-4 วันทำการ ที่อยู่บนเกาะมีค่าพื้นที่พิเศษเพิ่ม 80 บาทต่อคำสั่งซื้อ แม้ยอดซื้อจะถึงเกณฑ์ส่งฟรีแล้วก็ตาม

      ส่งด่วนภายในวัน
      ให้บริการเฉพาะกรุงเทพฯ นนทบุรี และสมุทรปราการ ค่าส่ง 120 บาททุกยอดซื้อ วันจันทร์-ศุกร์ต้องชำระเงินก่อน 14.00 น. วันเสาร์ก่อน 11.00 น. วันอาทิตย์งดให้บริการ คำสั่งซื้อที่ชำระหลังเวลาตัดรอบจะจัดส่งในวันถัดไปที่เปิดให้บริการ

      รับเองที่สาขา
      ไม่มีค่าใช้จ่าย เมื่อสินค้าพร้อมจะมี SMS แจ้งรหัสรับของ ทางร้านเก็บสินค้าไว้ให้ 5 วัน หากไม่มารับ ระบบจะยกเลิกคำสั่งซื้อและคืนเงินอัตโนมัติ

      เก็บเงินปลายทาง
      ใช้ได้กับการส่งแบบมาตรฐานที่ยอดสินค้าไม่เกิน 10,000 บาท มีค่าธรรมเนียม 30 บาทต่อคำสั่งซื้อ แนะนำให้ถ่ายวิดีโอขณะแกะกล่องไว้เป็นหลักฐาน เผื่อสินค้าเสียหายระหว่างขนส่ง
  question: อยู่นนทบุรีค่ะ ถ้าเลือกส่งด่วนแล้วโอนเงินตอนเที่ยงวันเสาร์ ของจะมาส่งวันไหนคะ
  reference: วันจันทร์ เพราะวันเสาร์ตัดรอบ 11.00 น. และวันอาทิตย์งดส่งด่วน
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
  question: อาทิตย์หน้าจะไปเที่ยวเกาะ ใส่ Stride 3 Trail ลงดำน้ำตื้นดูปะการังแบบสน็อกเกิลได้ไหมคะ ต้องดูแลอะไรเป็นพิเศษหรือเปล่า
  reference: ใส่สน็อกเกิลที่ผิวน้ำได้ แต่ต้องล้างด้วยน้ำจืดภายใน 1 ชั่วโมงหลังขึ้นจากทะเล และถ้าใช้สายหนังให้เปลี่ยนเป็นสายซิลิโคนก่อน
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
  question: Tempiq Coach รายปีของผมต่ออายุเข้าปีที่สอง โดนตัดบัตรไปเมื่อ 10 วันก่อน ถ้ายกเลิกวันนี้ได้เงินคืนไหม
  reference: ไม่ได้เงินคืน เพราะการต่ออายุรายปีต้องยกเลิกภายใน 7 วันหลังตัดเงิน แต่ยังใช้งานได้จนครบรอบที่จ่ายไว้
  answerable: true

- id: gadget-english_document-3
  domain: gadget
  scenario: english_document
  context:
    - *premium_terms
  question: ซื้อนาฬิกา Stride เครื่องรีเฟอร์บิชที่ผ่านการรับรอง เพิ่งเปิดบัญชีครั้งแรก ได้ลอง Coach ฟรีกี่วัน
  reference: ทดลองใช้ฟรีได้ 30 วัน
  answerable: true

- id: gadget-follow_up-1
  domain: gadget
  scenario: follow_up
  history:
    - role: user
      content: หูฟัง Buds 2 ดังข้างเดียวอะ ทำไงดี
    - role: assistant
      content: ลองเช็ดขั้วชาร์จด้วยสำลีแห้งก่อนนะคะ
    - role: user
      content: เช็ดแล้ว เหมือนเดิม
    - role: assistant
      content: ให้ใส่หูฟังทั้งสองข้างลงเคส เปิดฝา แล้วกดปุ่มหลังเคสค้าง 12 วินาทีจนไฟกะพริบสีส้มสามครั้งค่ะ
  context:
    - &earbuds |
      คู่มือหูฟัง Tempiq Buds 2 บทที่ 3: การควบคุมและไฟสถานะ

      การสั่งงานด้วยการแตะ
      แตะสองครั้งที่ข้างใดก็ได้เพื่อเล่นหรือหยุดเพลง แตะสามครั้งที่ข้างขวาเพื่อข้ามเพลง แตะค้างที่ข้างซ้าย 2 วินาทีเพื่อสลับระหว่างโหมดตัดเสียงรบกวนกับโหมดฟังเสียงรอบข้าง

      ไฟสถานะที่เคสชาร์จ
      - สีเขียวค้าง: แบตเตอรี่เคสเหลือมากกว่า 50%
      - สีส้มค้าง: แบตเตอรี่เคสเหลือ 20-50%
      - สีแดงค้าง: แบตเตอรี่เคสต่ำกว่า 20%
      - สีขาวกะพริบ: พร้อมจับคู่
      - สีแดงกะพริบ: อุณหภูมิสูงเกินไป ให้ถอดสายชาร์จและพักไว้ 30 นาที

      การจับคู่และการรีเซ็ต
      หากต้องการจับคู่กับอุปกรณ์ใหม่ ให้ใส่หูฟังทั้งสองข้างลงในเคส เปิดฝาทิ้งไว้ แล้วกดปุ่มหลังเคสค้าง 3 วินาที

      หากเสียงออกข้างเดียว ให้เช็ดขั้วชาร์จด้วยสำลีแห้งก่อน ถ้ายังไม่หาย ให้รีเซ็ตโดยใส่หูฟังทั้งสองข้างลงในเคส เปิดฝา และกดปุ่มเดียวกันค้าง 12 วินาที จนไฟกะพริบสีส้มสามครั้ง การรีเซ็ตจะล้างรายชื่ออุปกรณ์ที่เคยจับคู่และคำสั่งแตะที่ตั้งเอง ส่วนค่า EQ เก็บอยู่ในบัญชีแอป Tempiq และจะกลับมาเองเมื่อเชื่อมต่ออีกครั้ง
  question: ทำแบบนั้นแล้วอะไรจะหายบ้าง EQ ที่จูนไว้ด้วยป่าว
  reference: รายชื่ออุปกรณ์ที่เคยจับคู่และคำสั่งแตะที่ตั้งเองจะหาย ส่วน EQ ไม่หาย เพราะเก็บในบัญชีแอปและจะกลับมาเมื่อเชื่อมต่อใหม่
  answerable: true

- id: gadget-follow_up-2
  domain: gadget
  scenario: follow_up
  history:
    - role: user
      content: K8 Pro หมดประกันแล้ว เปลี่ยนแบตรวมค่าแรงเท่าไหร่ครับ
    - role: assistant
      content: ค่าแบตเตอรี่ 1,290 บาท กับค่าแรง 300 บาท รวม 1,590 บาทค่ะ
  context:
    - &repair_prices |
      อัตราค่าซ่อมนอกประกัน ศูนย์บริการ Kiravo
      มีผลตั้งแต่ 1 กุมภาพันธ์ 2569

      ราคาในตารางเป็นค่าอะไหล่แท้ หน่วยเป็นบาท ยังไม่รวมค่าแรงช่าง 300 บาทต่อใบงาน (ซ่อมหลายรายการพร้อมกันคิดค่าแรงครั้งเดียว) ทุกราคารวมภาษีมูลค่าเพิ่มแล้ว

      | รุ่น | ชุดหน้าจอ | แบตเตอรี่ | ฝาหลัง | พอร์ตชาร์จ |
      |---|---|---|---|---|
      | K8 Lite | 1,890 | 790 | 450 | 390 |
      | K8 | 3,290 | 990 | 850 | 490 |
      | K8 Pro | 5,900 | 1,290 | 1,450 | 690 |
      | K7 Pro | 4,600 | 1,090 | 1,150 | 590 |

      เจ้าหน้าที่จะแจ้งราคาประเมินให้ลูกค้ายืนยันก่อนเริ่มซ่อมทุกครั้ง หากตรวจเช็กแล้วลูกค้าตัดสินใจไม่ซ่อม มีค่าตรวจเช็ก 150 บาท

      งานเปลี่ยนแบตเตอรี่และพอร์ตชาร์จรอรับได้ภายใน 2 ชั่วโมง ส่วนงานเปลี่ยนหน้าจอและฝาหลังใช้เวลา 2 วันทำการ เนื่องจากต้องรอกาวซีลเซ็ตตัวและทดสอบการรั่วซึม สำหรับอะไหล่รายการอื่น สอบถามได้ที่ 02-000-4100 ทุกวัน เวลา 10.00-19.00 น.
  question: แล้วของแฟนผมที่เป็น K7 Pro ล่ะครับ จะเอาไปทำวันหลัง
  reference: 1,390 บาท (แบตเตอรี่ 1,090 บาท และค่าแรง 300 บาท)
  answerable: true

- id: gadget-follow_up-3
  domain: gadget
  scenario: follow_up
  history:
    - role: user
      content: สั่งแท็บเล็ตทางเว็บแบบผ่อนบัตรเครดิต 10 เดือน ได้ของมา 9 วันแล้ว ยังไม่แกะซีล ขอคืนได้ไหมคะ ไม่ใช่ป้ายเหลืองค่ะ
    - role: assistant
      content: คืนได้ค่ะ สินค้าออนไลน์ที่ยังไม่แกะซีลคืนได้ภายใน 14 วันนับจากวันรับพัสดุ
  context:
    - *returns
  question: กรณีนี้ต้องรอเงินนานแค่ไหนคะ
  reference: ไม่เกิน 45 วันนับจากวันที่สินค้าผ่านการตรวจสภาพ เพราะเป็นรายการผ่อนผ่านบัตร
  answerable: true

- id: gadget-multi_passage-1
  domain: gadget
  scenario: multi_passage
  context:
    - &launch |
      ข่าวประชาสัมพันธ์: คิราโว (ประเทศไทย) เปิดตัว Kiravo K8 Series

      กรุงเทพฯ 15 มกราคม 2569 - คิราโวเปิดตัวสมาร์ตโฟนใหม่สามรุ่น ชูจุดเด่นแบตเตอรี่อึดและหน้าจอสู้แดด พร้อมวางจำหน่ายทั่วประเทศ 23 มกราคมนี้

      รุ่นท็อป K8 Pro มาพร้อมจอ OLED 6.8 นิ้ว กล้องหลัก 108 ล้านพิกเซล และเลนส์ซูมออปติคัล 5 เท่า แบตเตอรี่ 5,400 mAh รองรับชาร์จเร็วผ่านสาย 90 วัตต์ ราคาเปิดตัว 24,900 บาทสำหรับความจุ 256 GB และ 28,900 บาทสำหรับ 512 GB

      ส่วน K8 รุ่นมาตรฐานใช้จอ OLED 6.4 นิ้ว กล้องหลัก 64 ล้านพิกเซล แบตเตอรี่ 5,000 mAh ชาร์จเร็ว 65 วัตต์ ราคา 15,900 บาทสำหรับ 128 GB และ 17,900 บาทสำหรับ 256 GB

      ด้านน้องเล็ก K8 Lite เจาะกลุ่มนักเรียนนักศึกษาและไรเดอร์ ด้วยจอ LCD 6.6 นิ้ว แบตเตอรี่ใหญ่ที่สุดในซีรีส์ที่ 6,000 mAh และช่องหูฟัง 3.5 มม. ความจุ 128 GB ราคา 7,490 บาท

      ทั้งสามรุ่นรองรับ 5G และมีหัวชาร์จให้ในกล่อง ผู้สนใจทดลองเครื่องจริงได้ที่ร้านกระรอกไอทีทุกสาขา หรือดูรายละเอียดที่ kiravo.example
    - *delivery
    - &trade_in |
      เก่าแลกใหม่กลับมาแล้ว! ที่กระรอกไอที 1 มีนาคม - 30 เมษายน 2569

      มือถือเครื่องเดิมอย่าเพิ่งเก็บเข้าลิ้นชัก เอามาแลกเป็นส่วนลดซื้อ Kiravo K8 Series ได้เลย ประเมินฟรีที่หน้าร้าน รู้ผลใน 15 นาที

      | เครื่องที่นำมาแลก | เกรด A | เกรด B | เกรด C |
      |---|---|---|---|
      | Kiravo K7 Pro | 7,500 บาท | 5,800 บาท | 2,500 บาท |
      | Kiravo K7 | 4,800 บาท | 3,600 บาท | 1,500 บาท |
      | Kiravo K6 | 2,400 บาท | 1,700 บาท | 700 บาท |

      เกรด A คือใช้งานได้ปกติและไม่มีรอย เกรด B คือใช้งานได้ปกติ มีรอยขีดข่วนหรือรอยบุบ แต่จอไม่แตก เกรด C คือจอแตกหรือจอเบิร์น แต่ยังเปิดติด Kiravo รุ่นอื่นนอกเหนือจากตารางก็นำมาแลกได้ สอบถามราคาประเมินได้ที่หน้าร้าน

      คุ้มอีกต่อ! แลกซื้อ K8 Pro รับส่วนลดเพิ่ม 2,000 บาท แลกซื้อ K8 รับเพิ่ม 1,000 บาท (K8 Lite ไม่มีส่วนลดเพิ่ม) โดยหักจากราคาเปิดตัวของเครื่องใหม่

      เครื่องเก่า 1 เครื่องใช้แลกซื้อเครื่องใหม่ได้ 1 เครื่อง ผู้ใช้สิทธิ์ต้องแสดงบัตรประชาชนตัวจริงและออกจากระบบทุกบัญชีในเครื่องก่อนส่งมอบ ส่วนลดไม่สามารถเปลี่ยนเป็นเงินสดได้
  question: มี K7 ใช้ได้ปกติ ขอบมีรอยขีดข่วนแต่จอไม่แตก จะเอาไปเทิร์นเป็น K8 Pro 256 GB ช่วงโปรเดือนมีนา ต้องจ่ายเพิ่มกี่บาทครับ
  reference: 19,300 บาท (ราคา 24,900 บาท หักค่าเครื่องเก่าเกรด B 3,600 บาท และส่วนลดเพิ่ม 2,000 บาท)
  answerable: true

- id: gadget-multi_passage-2
  domain: gadget
  scenario: multi_passage
  context:
    - &care_email |
      เรื่อง: ยืนยันการสมัครแผนคุ้มครอง Krarok Care

      เรียน ลูกค้าผู้มีอุปการคุณ

      ขอบคุณที่สมัคร Krarok Care แผน Plus สำหรับโทรศัพท์ Kiravo K8 Pro ของท่าน ทางร้านได้รับชำระค่าสมัคร 1,990 บาทเรียบร้อยแล้ว ความคุ้มครองเริ่มวันที่ 10 กุมภาพันธ์ 2569 และสิ้นสุดวันที่ 9 กุมภาพันธ์ 2570

      แผนนี้คุ้มครองอุบัติเหตุจอแตกและน้ำเข้าเครื่อง รวมกันไม่เกิน 2 ครั้งตลอดอายุแผน กรณีจอแตก ท่านร่วมจ่าย 500 บาทในการเคลมครั้งแรก และ 1,200 บาทในครั้งที่สอง กรณีน้ำเข้าเครื่อง ร่วมจ่ายครั้งละ 1,800 บาท ทั้งสองกรณีไม่มีค่าแรงหรือค่าอะไหล่เพิ่มเติม ทั้งนี้ ไม่คุ้มครองเครื่องสูญหายหรือถูกโจรกรรม

      เมื่อเกิดเหตุ กรุณาแจ้งเคลมที่ care.krarok.example ภายใน 10 วัน พร้อมแนบรูปถ่ายตัวเครื่อง แล้วนำเครื่องมาส่งที่สาขาใดก็ได้ ระหว่างรอซ่อม ท่านขอยืมเครื่องสำรองได้โดยวางมัดจำ 1,000 บาท

      หากต้องการปรับเป็นแผน Max ซึ่งเพิ่มบริการรับส่งเครื่องถึงบ้าน โปรดติดต่อ 02-000-4255 ภายใน 30 วันนับจากวันเริ่มคุ้มครอง

      ขอแสดงความนับถือ
      ฝ่ายบริการหลังการขาย กระรอกไอที
    - *earbuds
    - *repair_prices
  question: K8 Pro ตกจอแตก ถ้าเคลม Krarok Care Plus เป็นครั้งแรก จะถูกกว่าจ่ายซ่อมเองที่ศูนย์ Kiravo รวมค่าแรงอยู่เท่าไหร่คะ ไม่นับค่าสมัครแผนนะคะ
  reference: ถูกกว่า 5,700 บาท (ซ่อมเอง 5,900 + 300 = 6,200 บาท ส่วนการเคลมครั้งแรกร่วมจ่าย 500 บาท)
  answerable: true

- id: gadget-multi_passage-3
  domain: gadget
  scenario: multi_passage
  context:
    - *warranty
    - *launch
    - *delivery
  question: สั่ง K8 Lite ราคาเปิดตัวจากเว็บกระรอกไอที 1 เครื่อง ส่งธรรมดาไปเกาะเต่า เก็บเงินปลายทาง ต้องเตรียมเงินทั้งหมดเท่าไหร่
  reference: 7,600 บาท (ค่าเครื่อง 7,490 บาท ส่งฟรี ค่าพื้นที่เกาะ 80 บาท และค่าเก็บเงินปลายทาง 30 บาท)
  answerable: true

- id: gadget-near_miss-1
  domain: gadget
  scenario: near_miss
  context:
    - *launch
  question: K8 Lite ชาร์จเร็วได้กี่วัตต์
  answerable: false

- id: gadget-near_miss-2
  domain: gadget
  scenario: near_miss
  context:
    - *repair_prices
  question: รบกวนสอบถามค่ะ ชุดหน้าจอของ Kiravo K7 ตัวธรรมดาที่ไม่ใช่ Pro ค่าอะไหล่เท่าไหร่คะ
  answerable: false

- id: gadget-near_miss-3
  domain: gadget
  scenario: near_miss
  context:
    - *earbuds
  question: เคส Buds 2 ขึ้นไฟสีม่วงกะพริบไม่หยุดเลย มันแปลว่าอะไรเหรอ
  answerable: false

- id: gadget-follow_up_near_miss-1
  domain: gadget
  scenario: follow_up_near_miss
  history:
    - role: user
      content: Krarok Care แผน Plus เคลมได้กี่ครั้งครับ
    - role: assistant
      content: เคลมจอแตกและน้ำเข้าเครื่องได้รวมกันไม่เกิน 2 ครั้งตลอดอายุแผนค่ะ
  context:
    - *care_email
  question: ถ้าอัปเป็น Max ล่ะครับ ต้องจ่ายเพิ่มอีกเท่าไหร่
  answerable: false

- id: gadget-follow_up_near_miss-2
  domain: gadget
  scenario: follow_up_near_miss
  history:
    - role: user
      content: Stride 3 กับ Stride 3 Trail ใช้แท่นชาร์จเดียวกันได้ไหม
    - role: assistant
      content: ได้ค่ะ ทั้งสองรุ่นใช้แท่นชาร์จแม่เหล็กแบบเดียวกัน
    - role: user
      content: ตัวธรรมดาชาร์จจากแบตหมดจนเต็มนานแค่ไหน
    - role: assistant
      content: Stride 3 ใช้เวลาประมาณ 70 นาทีค่ะ
  context:
    - *watch_guide
  question: แล้วอีกรุ่นล่ะ กี่นาที
  answerable: false

- id: gadget-follow_up_near_miss-3
  domain: gadget
  scenario: follow_up_near_miss
  history:
    - role: user
      content: K6 สภาพสวย ไม่มีรอยเลย ใช้ได้ปกติ เทิร์นได้เท่าไหร่คะ
    - role: assistant
      content: สภาพนี้เป็นเกรด A ได้ส่วนลด 2,400 บาทค่ะ
  context:
    - *trade_in
  question: ของแม่เป็น K6 Pro สภาพเดียวกันเลย เครื่องนั้นได้เท่าไหร่คะ
  answerable: false

- id: gadget-empty_context-1
  domain: gadget
  scenario: empty_context
  question: สมาชิกร้านกระรอกไอทีต้องใช้กี่แต้มถึงจะแลกคูปองส่วนลด 500 บาทได้คะ
  answerable: false

- id: gadget-empty_context-2
  domain: gadget
  scenario: empty_context
  question: ศูนย์ Kiravo สาขาขอนแก่น วันอาทิตย์ปิดกี่โมง
  answerable: false

- id: gadget-empty_context-3
  domain: gadget
  scenario: empty_context
  question: แหวน Tempiq Loop หลวมไปไซซ์นึงครับ สั่งผิดเอง ทางแบรนด์คิดค่าเปลี่ยนไซซ์เท่าไหร่
  answerable: false
