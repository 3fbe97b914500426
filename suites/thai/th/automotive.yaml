- id: automotive-direct-1
  domain: automotive
  scenario: direct
  context:
    - &warranty |
      เงื่อนไขการรับประกันรถยนต์ใหม่ เวลทารา มอเตอร์ (ประเทศไทย)

      1. การรับประกันเริ่มนับจากวันส่งมอบรถ และสิ้นสุดเมื่อครบระยะเวลาหรือระยะทาง แล้วแต่อย่างใดจะถึงก่อน สิทธิ์ที่เหลือโอนไปยังเจ้าของรายใหม่ได้

      2. ตัวรถ เครื่องยนต์ และระบบเกียร์ รับประกัน 5 ปี หรือ 150,000 กม. สำหรับรถที่ใช้รับจ้างหรือให้เช่า รวมถึงการรับส่งผู้โดยสารผ่านแอปพลิเคชัน รับประกัน 3 ปี หรือ 100,000 กม.

      3. ชิ้นส่วนต่อไปนี้มีระยะรับประกันเฉพาะ
      - แบตเตอรี่ 12 โวลต์: 1 ปี หรือ 20,000 กม.
      - โช้กอัพและบูชช่วงล่าง: 2 ปี หรือ 50,000 กม.
      - จอกลางและกล้องมองหลัง: 3 ปี ไม่จำกัดระยะทาง

      4. การรับประกันไม่ครอบคลุมชิ้นส่วนที่สึกหรอตามการใช้งาน ได้แก่ ผ้าเบรก ใบปัดน้ำฝน และไส้กรอง รวมทั้งความเสียหายจากอุบัติเหตุ น้ำท่วม สัตว์กัดแทะ หรือการติดตั้งระบบก๊าซ ส่วนยางรถยนต์เป็นไปตามเงื่อนไขของผู้ผลิตยาง

      5. เจ้าของรถต้องนำรถเข้าเช็กระยะทุก 10,000 กม. หรือ 6 เดือน โดยล่าช้าได้ไม่เกิน 1,000 กม. หรือ 30 วัน หากเกินกว่านี้ บริษัทอาจปฏิเสธการเคลมความเสียหายที่เป็นผลจากการขาดการบำรุงรักษา
  question: "รถใช้ส่วนตัว ออกมาได้ปีครึ่ง วิ่งไป 58,000 โล โช้กหน้ารั่ว ยังเคลมได้อยู่ไหมครับ"
  reference: "เคลมไม่ได้แล้ว โช้กอัพรับประกัน 2 ปี หรือ 50,000 กม. แล้วแต่อย่างใดถึงก่อน และรถวิ่งเกินระยะทางแล้ว"
  answerable: true

- id: automotive-direct-2
  domain: automotive
  scenario: direct
  context:
    - &recall |
      เรื่อง ขอเชิญนำรถเข้ารับการตรวจสอบและเปลี่ยนชิ้นส่วนโดยไม่มีค่าใช้จ่าย (รหัส RC-6903)

      เรียน ท่านเจ้าของรถกระบะเวลทารา Torran

      บริษัทตรวจพบว่าแคลมป์รัดท่อน้ำมันเชื้อเพลิงในรถ Torran บางคันอาจคลายตัวเมื่อใช้งานเป็นเวลานาน ทำให้น้ำมันซึมได้ รถที่เข้าข่ายคือรุ่นขับเคลื่อน 2 ล้อที่ผลิตระหว่างเดือนมีนาคมถึงสิงหาคม 2567 และรุ่นขับเคลื่อน 4 ล้อที่ผลิตระหว่างเดือนมีนาคมถึงพฤศจิกายน 2567 รถที่ผลิตนอกช่วงดังกล่าวใช้ชิ้นส่วนคนละล็อตและไม่ได้รับผลกระทบ

      รุ่นขับเคลื่อน 2 ล้อจะได้รับการเปลี่ยนแคลมป์ ใช้เวลาประมาณ 40 นาที ส่วนรุ่นขับเคลื่อน 4 ล้อจะเปลี่ยนทั้งแคลมป์และท่อน้ำมัน ใช้เวลาประมาณ 2 ชั่วโมงครึ่ง ท่านใช้สิทธิ์ได้แม้รถหมดระยะรับประกันหรือเปลี่ยนเจ้าของแล้ว

      ระหว่างรอนัดหมายยังใช้รถได้ตามปกติ แต่หากได้กลิ่นน้ำมันหรือพบคราบใต้ท้องรถ โปรดหยุดใช้รถและโทร 02-000-6399 เพื่อขอรถยกฟรี

      ท่านที่เคยจ่ายค่าซ่อมอาการนี้เอง ยื่นใบเสร็จขอรับเงินคืนได้ที่ศูนย์บริการภายในวันที่ 30 ธันวาคม 2569

      ขอแสดงความนับถือ
      ฝ่ายบริการหลังการขาย เวลทารา มอเตอร์ (ประเทศไทย)
  question: "Torran ขับสี่ ผลิตตุลา 67 ซื้อต่อเขามาอีกที เข้าข่ายเรียกคืนรอบนี้ไหม ถ้าเข้าต้องเปลี่ยนอะไร รอนานแค่ไหน"
  reference: "เข้าข่ายและใช้สิทธิ์ได้แม้เปลี่ยนเจ้าของแล้ว จะเปลี่ยนทั้งแคลมป์และท่อน้ำมันให้ฟรี ใช้เวลาประมาณ 2 ชั่วโมงครึ่ง"
  answerable: true

- id: automotive-direct-3
  domain: automotive
  scenario: direct
  context:
    - &tyres |
      คู่มือผู้ใช้รถ Veltara Sora หมวด 7 ยางและล้อ

      ตรวจลมยางอย่างน้อยเดือนละครั้งขณะยางเย็น คือหลังจอดรถไว้ 3 ชั่วโมงขึ้นไป หรือขับมาไม่เกิน 2 กม. อย่าปล่อยลมออกขณะยางร้อน แม้ค่าที่วัดได้จะสูงกว่าที่กำหนด

      | ขนาดยาง | การบรรทุก | ล้อหน้า (psi) | ล้อหลัง (psi) |
      |---|---|---|---|
      | 185/60 R15 | 1-3 คน | 32 | 30 |
      | 185/60 R15 | 4-5 คน หรือสัมภาระเต็ม | 34 | 36 |
      | 205/45 R17 | 1-3 คน | 35 | 33 |
      | 205/45 R17 | 4-5 คน หรือสัมภาระเต็ม | 36 | 39 |

      หลังเติมลมหรือสลับยาง ให้ตั้งค่าระบบเตือนลมยางใหม่ โดยจอดรถ เปิดสวิตช์ไปที่ ON แล้วกดปุ่ม SET ใต้พวงมาลัยค้างไว้จนไฟเตือนกะพริบ 3 ครั้ง หากไฟยังติดค้างหลังขับไปแล้ว 10 นาที ให้นำรถเข้าศูนย์บริการ

      ยางอะไหล่ใต้พื้นห้องเก็บสัมภาระเป็นแบบใช้ชั่วคราว ต้องเติมลม 60 psi ใช้ความเร็วไม่เกิน 80 กม./ชม. และวิ่งไม่เกิน 100 กม. เมื่อเปลี่ยนล้อ ให้ขันนอตแบบทแยงมุมให้แน่น แล้วให้ช่างตรวจด้วยประแจปอนด์โดยเร็ว

      คำเตือน: ห้ามมุดเข้าใต้ท้องรถขณะยกด้วยแม่แรงประจำรถ
  question: "สงกรานต์นี้จะขับ Sora กลับบ้านที่อุบลค่ะ นั่งกัน 5 คน รถเป็นล้อขอบ 17 ควรเติมลมหน้าหลังเท่าไหร่ดีคะ"
  reference: "ล้อหน้า 36 psi ล้อหลัง 39 psi โดยวัดขณะยางเย็น"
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
  question: "เสียบชาร์จตู้ DC 150 kW คืนวันพุธธรรมดาตอนสามทุ่มสี่สิบ ชาร์จเสร็จสี่ทุ่มยี่สิบ คิดหน่วยละเท่าไหร่ครับ"
  reference: "หน่วยละ 9.40 บาทตลอดการชาร์จครั้งนั้น เพราะคิดตามอัตรา ณ เวลาที่เสียบชาร์จ ซึ่งยังอยู่ในช่วงพีก"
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
  question: "รถเครื่องดับกลางทางที่โคราช ช่างมาดูแล้วซ่อมตรงนั้นไม่ได้ ต้องลากไปศูนย์ที่ใกล้ที่สุด 65 กม. หนูมีแค่แพ็กเกจ Standard ต้องออกค่าลากเองเท่าไหร่คะ"
  reference: "750 บาท เพราะ Standard ลากฟรี 40 กม. แรก ส่วนที่เกิน 25 กม. คิดกิโลเมตรละ 30 บาท"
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
  question: "จะไปต่างประเทศเดือนนึง ต้องจอด Lumo รุ่น Touring ทิ้งไว้ที่บ้าน ควรเหลือแบตไว้กี่เปอร์เซ็นต์ครับ"
  reference: "ควรเหลือไว้ 45-55% เพราะรุ่น Touring ใช้แบตเตอรี่ NMC และจอดนานเกิน 14 วัน"
  answerable: true

- id: automotive-follow_up-1
  domain: automotive
  scenario: follow_up
  history:
    - role: user
      content: "จะยื่นไฟแนนซ์รถใหม่ ต้องใช้สเตทเมนต์ย้อนหลังกี่เดือนคะ ทำงานประจำค่ะ"
    - role: assistant
      content: "พนักงานประจำใช้สเตทเมนต์ย้อนหลัง 3 เดือนค่ะ"
  context:
    - &finance |
      พนาลดา ลิสซิ่ง: ถาม-ตอบ สินเชื่อเช่าซื้อรถยนต์ใหม่

      ดอกเบี้ยเท่าไร?
      เราคิดดอกเบี้ยแบบคงที่ (flat rate) ต่อปีจากยอดจัด ซึ่งก็คือราคารถหลังหักส่วนลดและเงินดาวน์ หากดาวน์ตั้งแต่ 25% ขึ้นไป ผ่อน 48 งวดคิด 2.00% และผ่อน 60 งวดคิด 2.40% หากดาวน์ตั้งแต่ 15% แต่ไม่ถึง 25% ผ่อน 48 งวดคิด 2.60% และผ่อน 60 งวดคิด 3.00% อัตรานี้ใช้กับรถใหม่ทั้งรถน้ำมันและรถไฟฟ้า ส่วนรถมือสองดูได้ที่หน้าสินเชื่อรถใช้แล้ว

      ต้องมีคนค้ำไหม?
      ไม่ต้องมี หากดาวน์ตั้งแต่ 20% และมีรายได้ต่อเดือนอย่างน้อย 2 เท่าของค่างวด ถ้าขาดข้อใดข้อหนึ่ง ต้องมีผู้ค้ำประกัน 1 คน

      ใช้เอกสารอะไรบ้าง?
      พนักงานประจำใช้บัตรประชาชน ทะเบียนบ้าน สลิปเงินเดือนล่าสุด และสเตทเมนต์ย้อนหลัง 3 เดือน ฟรีแลนซ์ใช้บัตรประชาชน ทะเบียนบ้าน หนังสือรับรองการหักภาษี ณ ที่จ่าย (50 ทวิ) และสเตทเมนต์ย้อนหลัง 12 เดือน ส่วนเจ้าของกิจการใช้บัตรประชาชน ทะเบียนบ้าน ทะเบียนพาณิชย์ และสเตทเมนต์ย้อนหลัง 6 เดือน

      รู้ผลเมื่อไร?
      ภายใน 2 วันทำการหลังได้รับเอกสารครบ ผลอนุมัติมีอายุ 60 วัน สอบถามเพิ่มเติมโทร 02-000-7400
  question: "แล้วถ้าเป็นน้องสาวที่รับงานฟรีแลนซ์ล่ะคะ"
  reference: "ฟรีแลนซ์ต้องใช้สเตทเมนต์ย้อนหลัง 12 เดือน"
  answerable: true

- id: automotive-follow_up-2
  domain: automotive
  scenario: follow_up
  history:
    - role: user
      content: "Torran ดีเซล เช็กระยะสามหมื่นโล เท่าไหร่"
    - role: assistant
      content: "รวม 2,450 บาทครับ เป็นค่าอะไหล่ 1,900 บาท และค่าแรง 550 บาท"
    - role: user
      content: "ใช้น้ำมันเครื่องแบบไหน"
    - role: assistant
      content: "ราคานี้เป็นน้ำมันเครื่องกึ่งสังเคราะห์ครับ"
  context:
    - &service |
      ราคาเช็กระยะ ศูนย์บริการเวลทารา ปี 2569

      ตารางนี้แสดงราคาของรถเก๋ง Sora 1.5 เบนซิน และรถกระบะ Torran 2.4 ดีเซล หน่วยเป็นบาท รวมภาษีมูลค่าเพิ่มแล้ว รุ่นไฮบริดกรุณาสอบถามที่ปรึกษางานบริการ

      | ระยะทาง | Sora ค่าอะไหล่ | Sora ค่าแรง | Torran ค่าอะไหล่ | Torran ค่าแรง |
      |---|---|---|---|---|
      | 10,000 กม. | 1,250 | ฟรี | 1,900 | ฟรี |
      | 20,000 กม. | 1,800 | ฟรี | 2,650 | ฟรี |
      | 30,000 กม. | 1,250 | 450 | 1,900 | 550 |
      | 40,000 กม. | 4,200 | 1,100 | 6,000 | 1,400 |
      | 50,000 กม. | 1,250 | 450 | 1,900 | 550 |

      ค่าอะไหล่รวมน้ำมันเครื่องกึ่งสังเคราะห์และไส้กรองน้ำมันเครื่องแล้ว หากต้องการเปลี่ยนเป็นน้ำมันเครื่องสังเคราะห์แท้ เพิ่ม 600 บาทสำหรับ Sora และ 950 บาทสำหรับ Torran ที่ระยะ 40,000 กม. จะมีการเปลี่ยนน้ำมันเกียร์ น้ำมันเบรก และไส้กรองอากาศเพิ่มเติม จึงใช้เวลาประมาณ 3 ชั่วโมง ส่วนระยะอื่นในตารางใช้เวลาประมาณ 1 ชั่วโมง

      หากช่างพบรายการที่ควรซ่อมเพิ่ม ศูนย์จะแจ้งราคาและรอให้ลูกค้าอนุมัติก่อนทุกครั้ง นัดหมายได้ที่ 02-000-6300 หรือแอป My Veltara
  question: "เอาแบบสังเคราะห์แท้ รวมเป็นเท่าไหร่"
  reference: "รวม 3,400 บาท คือ 2,450 บาท บวกค่าน้ำมันเครื่องสังเคราะห์แท้ของ Torran อีก 950 บาท"
  answerable: true

- id: automotive-follow_up-3
  domain: automotive
  scenario: follow_up
  history:
    - role: user
      content: "Lumo รุ่นไหนวิ่งได้ไกลสุดครับ"
    - role: assistant
      content: "รุ่น Touring ครับ วิ่งได้ 480 กม. ต่อการชาร์จ ตามมาตรฐาน NEDC"
  context:
    - &ev_prices |
      ออร์วินา ออโต้ เปิดราคา Orvina Lumo รถยนต์ไฟฟ้าสำหรับครอบครัว 3 รุ่นย่อย

      กรุงเทพฯ 20 มีนาคม 2569 - ออร์วินา ออโต้ ประกาศราคาจำหน่ายอย่างเป็นทางการของ Lumo ครอสโอเวอร์ไฟฟ้า 5 ที่นั่งซึ่งประกอบที่โรงงานในจังหวัดระยอง พร้อมเปิดรับจองแล้ววันนี้ที่โชว์รูมทั่วประเทศ

      รุ่น City ราคา 680,000 บาท ใช้แบตเตอรี่ 45 kWh วิ่งได้ไกล 360 กม. ต่อการชาร์จ รุ่น Touring ราคา 800,000 บาท ใช้แบตเตอรี่ 60 kWh วิ่งได้ 480 กม. เพิ่มกล้องรอบคันและฝาท้ายไฟฟ้า ส่วนรุ่นท็อป Performance ราคา 960,000 บาท ใช้แบตเตอรี่ 60 kWh เช่นกัน แต่เป็นมอเตอร์คู่ขับเคลื่อนสี่ล้อ วิ่งได้ 430 กม. และเร่งจาก 0-100 กม./ชม. ใน 4.9 วินาที ตัวเลขระยะทางทั้งหมดอ้างอิงมาตรฐาน NEDC

      ลูกค้าที่จองภายใน 30 เมษายน 2569 รับประกันภัยชั้น 1 ฟรี 1 ปีทุกรุ่นย่อย รุ่น Touring และ Performance รับเครื่องชาร์จบ้านพร้อมติดตั้งฟรีเพิ่มอีกรายการ ขณะที่รุ่น City แลกซื้อชุดเดียวกันได้ในราคา 15,000 บาท

      เงินจอง 5,000 บาท ขอคืนได้เต็มจำนวนหากสินเชื่อไม่ผ่านการอนุมัติ บริษัทจะเริ่มส่งมอบรุ่น City และ Touring ในเดือนพฤษภาคม และรุ่น Performance ในเดือนสิงหาคม
  question: "ตัวนั้นราคาเท่าไหร่ แล้วเริ่มส่งรถเดือนไหนครับ"
  reference: "รุ่น Touring ราคา 800,000 บาท เริ่มส่งมอบในเดือนพฤษภาคม 2569"
  answerable: true

- id: automotive-multi_passage-1
  domain: automotive
  scenario: multi_passage
  context:
    - *service
    - *warranty
    - &campaign |
      หน้าฝนนี้ขับสบายใจ กับแคมเปญ "เวลทาราพร้อมลุยฝน" 1 มิถุนายน ถึง 31 กรกฎาคม 2569

      ฝนมาแล้ว รถคุณพร้อมหรือยัง? แวะศูนย์บริการเวลทาราทั่วประเทศ รับบริการตรวจสภาพฟรี 30 รายการ ทั้งเบรก ยาง ไฟส่องสว่าง และระบบปัดน้ำฝน ไม่ต้องมียอดใช้จ่ายขั้นต่ำ

      ถึงรอบเช็กระยะพอดียิ่งคุ้ม รถอายุไม่เกิน 4 ปีรับส่วนลดค่าอะไหล่เช็กระยะ 10% รถอายุเกิน 4 ปีรับส่วนลด 20% โดยนับอายุจากวันส่งมอบ ส่วนลดนี้ไม่รวมค่าแรง และต้องนัดหมายผ่านแอป My Veltara ล่วงหน้าอย่างน้อย 1 วัน

      ดีลเสริมตลอดแคมเปญ
      - ใบปัดน้ำฝนคู่หน้า 590 บาท จากปกติ 820 บาท
      - ล้างตู้แอร์แบบไม่ถอดตู้ 990 บาท
      - ยางซื้อ 3 แถม 1 สำหรับขอบ 15-17 นิ้ว พร้อมถ่วงล้อฟรี

      ยอดใช้จ่ายหลังหักส่วนลดตั้งแต่ 5,000 บาทขึ้นไป ผ่อน 0% ได้ 6 เดือนกับบัตรเครดิตที่ร่วมรายการ สิทธิ์ทั้งหมดนี้ใช้กับงานซ่อมสีและตัวถังหรืองานเคลมประกันภัยไม่ได้ และไม่สามารถแลกเป็นเงินสด ดูรายชื่อศูนย์ใกล้บ้านได้ที่ veltara.example
  question: "Sora 1.5 เบนซิน อายุ 2 ปี นัดผ่านแอปล่วงหน้าหนึ่งอาทิตย์ จะเข้าเช็กระยะ 40,000 กม. วันที่ 15 กรกฎาคม 2569 ใช้น้ำมันเครื่องแบบปกติ หักโปรแล้วต้องจ่ายเท่าไหร่คะ"
  reference: "4,880 บาท คือค่าอะไหล่ 4,200 บาท ลด 10% เหลือ 3,780 บาท บวกค่าแรง 1,100 บาท"
  answerable: true

- id: automotive-multi_passage-2
  domain: automotive
  scenario: multi_passage
  context:
    - &home_charger |
      จาก: homecharge@orvina.example
      เรื่อง: เตรียมบ้านให้พร้อมก่อนติดตั้งเครื่องชาร์จ

      สวัสดีค่ะ คุณลูกค้า

      ขอบคุณที่เลือกออร์วินานะคะ ทีมช่างจะโทรนัดสำรวจหน้างานภายใน 3 วันทำการ ระหว่างนี้ขอสรุปรายละเอียดให้ทราบก่อนค่ะ

      แพ็กเกจติดตั้งมาตรฐาน ทั้งแบบที่ได้รับฟรีและแบบแลกซื้อ ประกอบด้วยเครื่องชาร์จ 7 kW เบรกเกอร์ อุปกรณ์ตัดไฟรั่ว หลักดิน และสายไฟจากตู้เมนถึงจุดติดตั้งยาวไม่เกิน 15 เมตร สายส่วนที่เกินคิดเมตรละ 400 บาท หากไม่มีผนังให้ยึดและต้องตั้งเสา มีค่าเสาเพิ่ม 3,500 บาทค่ะ

      บ้านต้องใช้มิเตอร์ขนาด 30(100) แอมป์ ถ้าตอนนี้ยังเป็น 15(45) แอมป์ รบกวนยื่นขอเพิ่มขนาดกับการไฟฟ้าให้เรียบร้อยก่อนวันติดตั้ง โดยลูกค้ารับผิดชอบค่าใช้จ่ายส่วนนี้เอง สำหรับคอนโดต้องมีหนังสือยินยอมจากนิติบุคคลด้วยนะคะ

      กรุงเทพฯ และปริมณฑลไม่มีค่าเดินทาง จังหวัดอื่นคิดเหมา 1,500 บาท งานติดตั้งใช้เวลาประมาณครึ่งวัน เรารับประกันตัวเครื่อง 3 ปี และงานเดินสาย 1 ปี นับจากวันติดตั้งค่ะ

      ทีม Orvina Home Charge
      โทร 02-000-8500
    - *finance
    - *ev_prices
  question: "จะออก Lumo Touring ป้ายแดงราคาเต็ม ดาวน์สองแสน ผ่อนกับพนาลดา 48 งวด ได้ดอกกี่เปอร์เซ็นต์ และดอกเบี้ยรวมทั้งสัญญาเป็นเงินเท่าไหร่ครับ"
  reference: "ได้ดอกเบี้ยคงที่ 2.00% ต่อปี เพราะดาวน์ 25% ของราคา 800,000 บาท ยอดจัด 600,000 บาท ผ่อน 4 ปี ดอกเบี้ยรวม 48,000 บาท"
  answerable: true

- id: automotive-multi_passage-3
  domain: automotive
  scenario: multi_passage
  context:
    - *ev_prices
    - *recall
    - *home_charger
  question: "จอง Lumo City ไปเมื่อ 10 เมษายน 2569 อยากติดเครื่องชาร์จที่บ้านในขอนแก่นด้วย มิเตอร์ 30(100) อยู่แล้ว ยึดผนังได้ เดินสาย 20 เมตร ค่าเครื่องชาร์จรวมติดตั้งทั้งหมดเท่าไรคะ"
  reference: "18,500 บาท คือชุดแลกซื้อของรุ่น City 15,000 บาท ค่าสายส่วนเกิน 5 เมตร 2,000 บาท และค่าเดินทางต่างจังหวัด 1,500 บาท"
  answerable: true

- id: automotive-near_miss-1
  domain: automotive
  scenario: near_miss
  context:
    - *service
  question: "Sora Hybrid เช็กระยะ 20,000 กม. ค่าอะไหล่กี่บาทคะ"
  answerable: false

- id: automotive-near_miss-2
  domain: automotive
  scenario: near_miss
  context:
    - *finance
  question: "เล็งรถมือสองปี 65 ไว้คันนึงครับ ถ้าดาวน์ 25% ผ่อน 60 งวด พนาลดาคิดดอกเบี้ยปีละกี่เปอร์เซ็นต์"
  answerable: false

- id: automotive-near_miss-3
  domain: automotive
  scenario: near_miss
  context:
    - *warranty
  question: "ยางที่ติดมากับรถเวลทาราป้ายแดง รับประกันกี่ปีหรือกี่กิโลครับ"
  answerable: false

- id: automotive-follow_up_near_miss-1
  domain: automotive
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "Sora ล้อขอบ 15 ขับคนเดียว เติมลมเท่าไหร่ครับ"
    - role: assistant
      content: "ล้อหน้า 32 psi ล้อหลัง 30 psi โดยวัดขณะยางเย็นครับ"
  context:
    - *tyres
  question: "แล้วถ้าเปลี่ยนไปใส่ 195/55 R16 ล่ะ เวลทารากำหนดไว้เท่าไหร่"
  answerable: false

- id: automotive-follow_up_near_miss-2
  domain: automotive
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "โปรหน้าฝนของศูนย์มีถึงเมื่อไหร่คะ"
    - role: assistant
      content: "ถึงวันที่ 31 กรกฎาคม 2569 ค่ะ"
    - role: user
      content: "ล้างตู้แอร์เท่าไหร่"
    - role: assistant
      content: "แบบไม่ถอดตู้ ราคาช่วงแคมเปญ 990 บาทค่ะ"
  context:
    - *campaign
  question: "ถ้าไปทำหลังหมดโปร ราคาปกติเท่าไหร่คะ"
  answerable: false

- id: automotive-follow_up_near_miss-3
  domain: automotive
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "ชาร์จตู้ DC ของออร์วินาเสร็จแล้วยังไม่ได้ไปย้ายรถ โดนปรับไหม"
    - role: assistant
      content: "มีค่าจอดแช่นาทีละ 8 บาทหลังพ้น 10 นาทีแรก สูงสุด 400 บาทต่อครั้งครับ"
  context:
    - *charging
  question: "แล้วตู้พาร์ตเนอร์หมุดสีส้มล่ะ นาทีละกี่บาท"
  answerable: false

- id: automotive-empty_context-1
  domain: automotive
  scenario: empty_context
  question: "ทำกุญแจรีโมต Veltara Sora หายค่ะ สั่งดอกใหม่ที่ศูนย์ราคาเท่าไหร่ รอของกี่วันคะ"
  answerable: false

- id: automotive-empty_context-2
  domain: automotive
  scenario: empty_context
  question: "ศูนย์ออร์วินาสาขาบางนา วันอาทิตย์เปิดถึงกี่โมง"
  answerable: false

- id: automotive-empty_context-3
  domain: automotive
  scenario: empty_context
  question: "ผ่อนรถกับพนาลดา ลิสซิ่งครบงวดสุดท้ายแล้วครับ ไม่ทราบว่าบริษัทคิดค่าบริการโอนเล่มทะเบียนเท่าไรครับ"
  answerable: false
