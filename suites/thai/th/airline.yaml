- id: airline-direct-1
  domain: airline
  scenario: direct
  context:
    - &assistance |
      คู่มือบริการภาคพื้น มรกตวิงส์ บทที่ 6 ผู้โดยสารที่ต้องดูแลเป็นพิเศษ

      6.1 ผู้โดยสารตั้งครรภ์
      ให้พนักงานสอบถามอายุครรภ์ ณ วันเดินทาง ครรภ์เดี่ยวไม่เกิน 27 สัปดาห์ เดินทางได้โดยลงนามในแบบฟอร์มรับทราบความเสี่ยง ช่วง 28-35 สัปดาห์ ต้องมีใบรับรองแพทย์ที่ออกไม่เกิน 7 วันด้วย ตั้งแต่ 36 สัปดาห์ขึ้นไปไม่รับเดินทาง กรณีครรภ์แฝด ต้องมีใบรับรองแพทย์ตั้งแต่ 24 สัปดาห์ และไม่รับเดินทางตั้งแต่ 32 สัปดาห์ขึ้นไป ห้ามจัดที่นั่งแถวทางออกฉุกเฉินให้ผู้โดยสารตั้งครรภ์

      6.2 เด็กที่เดินทางลำพัง (UM)
      เด็กอายุ 6-11 ปีที่ไม่มีผู้ใหญ่ร่วมเดินทางต้องใช้บริการ UM ค่าบริการ 1,100 บาทต่อเที่ยว อายุ 12-15 ปีเลือกใช้ได้ในราคาเดียวกัน ส่วนเด็กต่ำกว่า 6 ปีเดินทางลำพังไม่ได้ ผู้ปกครองต้องพาเด็กมาถึงเคาน์เตอร์อย่างน้อย 90 นาทีก่อนเวลาออกเดินทาง และรออยู่ที่สนามบินจนกว่าเครื่องจะขึ้น ที่ปลายทางให้ตรวจบัตรประชาชนของผู้มารับให้ตรงกับแบบฟอร์มก่อนส่งมอบเด็ก

      6.3 ผู้โดยสารที่ขอใช้รถเข็น
      รับคำขอล่วงหน้าอย่างน้อย 24 ชั่วโมง ไม่มีค่าบริการ ผู้โดยสารต้องมาถึงเคาน์เตอร์อย่างน้อย 75 นาทีก่อนเวลาออกเดินทาง และให้พนักงานพาขึ้นเครื่องเป็นกลุ่มแรก
  question: "วันที่บินจะท้องได้ 33 สัปดาห์พอดีค่ะ เป็นลูกแฝด ถ้ามีใบรับรองแพทย์ไปด้วย ขึ้นเครื่องมรกตวิงส์ได้ไหมคะ"
  reference: "ไม่ได้ แม้จะมีใบรับรองแพทย์ เพราะครรภ์แฝดไม่รับเดินทางตั้งแต่ 32 สัปดาห์ขึ้นไป"
  answerable: true

- id: airline-direct-2
  domain: airline
  scenario: direct
  context:
    - &cancellation |
      จาก: care@falada.example
      เรื่อง: แจ้งยกเลิกเที่ยวบิน 305 เชียงใหม่-กรุงเทพฯ วันที่ 18 มิถุนายน 2569

      เรียน ท่านผู้โดยสาร

      ฟ้าลดาแอร์ต้องขออภัยเป็นอย่างยิ่งที่เที่ยวบิน 305 เวลา 20.10 น. คืนนี้จำเป็นต้องยกเลิก เนื่องจากอากาศยานต้องเข้ารับการตรวจสอบทางเทคนิค ท่านสามารถเลือกแนวทางใดแนวทางหนึ่งต่อไปนี้

      1. เดินทางกับเที่ยวบิน 301 วันที่ 19 มิถุนายน เวลา 07.30 น. เราจะจัดที่พัก 1 คืนพร้อมรถรับส่งให้ หากท่านประสงค์จะหาที่พักเอง เบิกได้ตามจริงไม่เกิน 1,300 บาทต่อห้อง โดยส่งใบเสร็จภายใน 14 วัน
      2. เลือกเที่ยวบินอื่นในเส้นทางเดิมภายใน 30 วัน โดยไม่มีค่าธรรมเนียมและส่วนต่างค่าโดยสาร ทางเลือกนี้ไม่รวมที่พัก
      3. ขอคืนค่าโดยสารและค่าบริการเสริมเต็มจำนวน ทางเลือกนี้ไม่รวมที่พักเช่นกัน

      ไม่ว่าจะเลือกข้อใด ท่านจะได้รับเงินชดเชยท่านละ 1,500 บาท โอนเข้าบัญชีภายใน 7 วันทำการ และรับคูปองอาหารมูลค่า 250 บาทได้ที่เคาน์เตอร์ 12

      กรุณายืนยันทางเลือกในแอปภายในเวลา 23.00 น. วันนี้ หากไม่ได้รับการยืนยัน ระบบจะสำรองที่นั่งตามข้อ 1 ให้โดยอัตโนมัติ

      ขอแสดงความนับถือ
      ฝ่ายดูแลผู้โดยสาร ฟ้าลดาแอร์
  question: "ไฟลต์ 305 โดนยกเลิก ผมจะไปไฟลต์ 301 พรุ่งนี้เช้าแทน คืนนี้จองโรงแรมเองไปห้องนึง 1,800 เบิกค่าห้องได้เท่าไหร่ แล้วต้องทำยังไงครับ"
  reference: "เบิกได้ 1,300 บาท ซึ่งเป็นวงเงินสูงสุดต่อห้อง โดยต้องส่งใบเสร็จภายใน 14 วัน"
  answerable: true

- id: airline-direct-3
  domain: airline
  scenario: direct
  context:
    - &pets |
      พาน้องหมาน้องแมวบินกับมรกตวิงส์: คำถามที่พบบ่อย

      ถาม: พาน้องขึ้นห้องโดยสารด้วยได้ไหม
      ตอบ: ได้ค่ะ ถ้าน้ำหนักตัวรวมกระเป๋าไม่เกิน 7 กก. ค่าบริการตัวละ 1,400 บาทต่อเที่ยว น้องต้องอยู่ในกระเป๋าแบบนิ่มที่วางใต้ที่นั่งด้านหน้าตลอดเที่ยวบิน

      ถาม: ถ้าหนักกว่านั้นล่ะ
      ตอบ: น้องจะเดินทางในห้องสัมภาระที่ควบคุมอุณหภูมิ โดยใช้กรงแข็ง น้ำหนักรวมกรงไม่เกิน 20 กก. คิด 1,900 บาท เกิน 20 กก. แต่ไม่เกิน 32 กก. คิด 2,800 บาทต่อเที่ยว

      ถาม: มีพันธุ์ไหนที่ต้องระวังเป็นพิเศษ
      ตอบ: พันธุ์หน้าสั้น เช่น ปั๊ก เฟรนช์บูลด็อก ชิสุ และแมวเปอร์เซีย เสี่ยงต่อภาวะหายใจลำบาก เราจึงไม่รับขนส่งในห้องสัมภาระทุกกรณี แต่ขึ้นห้องโดยสารได้หากน้ำหนักอยู่ในเกณฑ์ค่ะ

      ถาม: ต้องเตรียมอะไรบ้าง
      ตอบ: สมุดวัคซีนที่แสดงว่าฉีดวัคซีนพิษสุนัขบ้ามาแล้วอย่างน้อย 21 วัน และใบรับรองสุขภาพจากสัตวแพทย์ที่ออกไม่เกิน 7 วันก่อนเดินทาง น้องต้องมีอายุ 16 สัปดาห์ขึ้นไป

      ถาม: จองอย่างไร
      ตอบ: โทร 02-000-5200 ล่วงหน้าอย่างน้อย 48 ชั่วโมง เพราะแต่ละเที่ยวบินรับสัตว์เลี้ยงได้จำนวนจำกัด เมื่อชำระเงินแล้วจะได้รับอีเมลยืนยันค่ะ
  question: "น้องเป็นเฟรนช์บูลด็อก ชั่งรวมกรงแล้ว 12 โล พาบินไปด้วยได้มั้ยคะ เสียเท่าไหร่"
  reference: "พาไปไม่ได้ เพราะหนักเกินเกณฑ์ห้องโดยสารที่ 7 กก. และเฟรนช์บูลด็อกเป็นพันธุ์หน้าสั้นซึ่งไม่รับขนส่งในห้องสัมภาระ"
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
  question: "เป็นสมาชิก Summit บินชั้นประหยัด ภรรยาบินไฟลต์เดียวกันแต่ไม่ได้เป็นสมาชิก เข้าเลานจ์ที่กรุงเทพฯ สองคนต้องจ่ายเพิ่มไหมครับ"
  reference: "ไม่ต้องจ่าย สมาชิก Summit เข้าฟรีไม่ว่าจะบินชั้นใด และพาผู้ติดตามที่บินเที่ยวบิน Lantara เดียวกันเข้าฟรีได้ 1 คน"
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
  question: "บ้านอยู่กรุงเทพฯ ค่ะ บินอีโคโนมีกลับมาถึงไทยสองวันแล้วกระเป๋ายังไม่มาเลย เบิกค่าเสื้อผ้าของใช้ได้วันละเท่าไหร่คะ"
  reference: "เบิกตามใบเสร็จได้ไม่เกินวันละ 1,000 บาท สูงสุด 4 วัน เพราะผู้ที่เดินทางถึงประเทศที่ตนพำนักได้ครึ่งหนึ่งของวงเงินชั้นประหยัด 2,000 บาท"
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
  question: "รบกวนสอบถามเรื่องตั๋วกรุ๊ปโอซาก้าค่ะ หากขอเปลี่ยนตัวพนักงานที่เดินทาง 1 ท่านในวันที่ 3 พฤศจิกายน 2569 ยังทำได้หรือไม่ และมีค่าใช้จ่ายเท่าไรคะ"
  reference: "ยังทำได้ เพราะยังไม่พ้นกำหนด 72 ชั่วโมงก่อนเดินทาง แต่เสียค่าเปลี่ยนชื่อ 2,200 บาท เนื่องจากออกตั๋วไปแล้วเมื่อ 29 ตุลาคม"
  answerable: true

- id: airline-follow_up-1
  domain: airline
  scenario: follow_up
  history:
    - role: user
      content: "ตั๋ว Flex ถ้ายกเลิกไม่ไปแล้ว ได้เงินคืนไหมครับ"
    - role: assistant
      content: "ได้ค่ะ คืนเข้าช่องทางที่ชำระไว้ภายใน 30 วัน โดยหักค่าดำเนินการ 500 บาทค่ะ"
  context:
    - &changes |
      เงื่อนไขบัตรโดยสารฟ้าลดาแอร์ หมวด 4 การเปลี่ยนแปลงและการคืนเงิน

      4.1 บัตรโดยสาร Lite เปลี่ยนวันหรือเวลาเดินทางได้ถึง 48 ชั่วโมงก่อนเครื่องออก ค่าธรรมเนียม 750 บาทต่อท่านต่อเที่ยวบิน ไม่สามารถขอคืนค่าโดยสารได้

      4.2 บัตรโดยสาร Value เปลี่ยนได้ถึง 24 ชั่วโมงก่อนเครื่องออก ค่าธรรมเนียม 400 บาทต่อท่านต่อเที่ยวบิน หากยกเลิกการเดินทาง จะได้รับเครดิตร้อยละ 50 ของค่าโดยสาร มีอายุ 180 วัน

      4.3 บัตรโดยสาร Flex เปลี่ยนได้ถึง 3 ชั่วโมงก่อนเครื่องออก ไม่มีค่าธรรมเนียมสำหรับสองครั้งแรก ครั้งถัดไปครั้งละ 300 บาท หากยกเลิกการเดินทาง จะคืนเงินเข้าช่องทางที่ชำระไว้ภายใน 30 วัน โดยหักค่าดำเนินการ 500 บาท

      4.4 การเปลี่ยนเที่ยวบินทุกกรณี ผู้โดยสารต้องชำระส่วนต่างค่าโดยสาร (ถ้ามี) หากเที่ยวบินใหม่มีราคาต่ำกว่า บริษัทขอสงวนสิทธิ์ไม่คืนส่วนต่าง

      4.5 การทำรายการผ่านคอลเซ็นเตอร์ 02-000-4100 มีค่าบริการเพิ่ม 150 บาทต่อรหัสการจอง ส่วนการทำรายการผ่านแอปหรือ falada.example ไม่มีค่าบริการนี้

      4.6 บัตรโดยสารโอนให้ผู้อื่นไม่ได้ กรณีสะกดชื่อผิดไม่เกิน 3 ตัวอักษร แก้ไขได้โดยไม่เสียค่าใช้จ่ายก่อนเช็กอิน
  question: "แล้วของแฟนที่เป็น Value ล่ะครับ"
  reference: "ตั๋ว Value ที่ยกเลิกจะได้คืนเป็นเครดิต 50% ของค่าโดยสาร มีอายุ 180 วัน"
  answerable: true

- id: airline-follow_up-2
  domain: airline
  scenario: follow_up
  history:
    - role: user
      content: "ปีนี้บินฟ้าลดาไป 14 เที่ยวแล้ว ซื้อตั๋วเองหมดเลย ได้ระดับไหนคะ"
    - role: assistant
      content: "ได้ระดับ Silver ค่ะ เพราะบินครบ 12 เที่ยวแล้ว"
    - role: user
      content: "เลือกที่นั่งฟรีด้วยใช่ไหม"
    - role: assistant
      content: "ใช่ค่ะ เลือกที่นั่งมาตรฐานได้ฟรีค่ะ"
  context:
    - &club |
      ลดาคลับ ยิ่งบินบ่อย ยิ่งได้มากกว่า

      สมัครฟรีผ่านแอปฟ้าลดาแอร์ แล้วเริ่มสะสมคะแนนได้ตั้งแต่เที่ยวบินแรก สถานะสมาชิกคำนวณจากจำนวนเที่ยวบินที่เดินทางจริงในหนึ่งปีปฏิทิน โดยไม่นับเที่ยวบินที่ใช้คะแนนแลก

      ระดับ Blue เป็นระดับเริ่มต้น รับ 1 คะแนนต่อค่าโดยสารทุก 25 บาท คะแนนมีอายุ 24 เดือนนับจากวันเดินทาง

      ระดับ Silver สำหรับผู้ที่บินครบ 12 เที่ยว รับ 1 คะแนนต่อทุก 20 บาท คะแนนมีอายุ 36 เดือน เลือกที่นั่งมาตรฐานฟรี และรับส่วนลดค่าธรรมเนียมเปลี่ยนเที่ยวบิน 20%

      ระดับ Gold สำหรับผู้ที่บินครบ 30 เที่ยว รับ 1 คะแนนต่อทุก 10 บาท คะแนนไม่หมดอายุตราบที่ยังคงสถานะ เลือกที่นั่งฟรีทุกโซน ขึ้นเครื่องก่อน และรับส่วนลดค่าธรรมเนียมเปลี่ยนเที่ยวบิน 50% ทั้งนี้ ส่วนลดของทั้งสองระดับใช้กับส่วนต่างค่าโดยสารไม่ได้

      แลกตั๋วเที่ยวเดียวในประเทศใช้ 2,400 คะแนน หรือ 3,600 คะแนนในช่วงปีใหม่และสงกรานต์ โดยสมาชิกชำระค่าธรรมเนียมสนามบินเอง ส่วนตั๋วเส้นทางต่างประเทศแลกได้ที่เมนู "รางวัลของฉัน"

      ลืมกรอกเลขสมาชิกตอนจอง? ขอคะแนนย้อนหลังได้ภายใน 90 วันหลังเดินทาง เพียงแนบบอร์ดดิ้งพาสในแอป
  question: "ระดับนี้แต้มเก็บได้นานแค่ไหนคะ"
  reference: "คะแนนของสมาชิกระดับ Silver มีอายุ 36 เดือน"
  answerable: true

- id: airline-follow_up-3
  domain: airline
  scenario: follow_up
  history:
    - role: user
      content: "ออกตั๋วไปน่านไว้ตั้งแต่กรกฎาคม 69 บินเดือนธันวา เห็นว่าเวลาเปลี่ยนเหรอ"
    - role: assistant
      content: "ใช่ค่ะ เที่ยวบิน 210 ไปน่านเปลี่ยนจาก 06.40 น. เป็น 08.25 น. ค่ะ"
  context:
    - &schedule |
      ประกาศมรกตวิงส์ ที่ 14/2569
      เรื่อง ปรับเวลาเที่ยวบินจากกรุงเทพฯ (ดอนเมือง) ในตารางบินฤดูหนาว

      ตั้งแต่วันที่ 25 ตุลาคม 2569 ถึง 27 มีนาคม 2570 บริษัทจะปรับเวลาออกเดินทางของบางเที่ยวบิน เพื่อลดความล่าช้าจากหมอกในช่วงเช้าและให้สอดคล้องกับเวลาที่ได้รับจัดสรร ดังนี้

      - เที่ยวบิน 210 ไปน่าน จากเดิม 06.40 น. เป็น 08.25 น. ให้บริการทุกวัน
      - เที่ยวบิน 232 ไปเลย จากเดิม 07.15 น. เป็น 09.50 น. ให้บริการวันจันทร์ พุธ และศุกร์
      - เที่ยวบิน 418 ไปตรัง จากเดิม 17.30 น. เป็น 16.45 น. ให้บริการทุกวัน ยกเว้นวันอังคาร

      ผู้โดยสารที่ออกบัตรโดยสารก่อนวันที่ 1 กันยายน 2569 และเที่ยวบินถูกเลื่อนเร็วขึ้นหรือช้าลงเกิน 2 ชั่วโมง สามารถขอคืนเงินเต็มจำนวน หรือเปลี่ยนวันเดินทางฟรี 1 ครั้ง หากเวลาเปลี่ยนไปไม่เกิน 2 ชั่วโมง จะเปลี่ยนวันเดินทางฟรีได้ 1 ครั้ง แต่ขอคืนเงินไม่ได้ ทั้งนี้ ต้องแจ้งใช้สิทธิ์ภายในวันที่ 15 ตุลาคม 2569 ที่ morakotwings.example

      เคาน์เตอร์เช็กอินปิดให้บริการ 45 นาทีก่อนเวลาออกเดินทางตามเดิม บริษัทขออภัยในความไม่สะดวกมา ณ โอกาสนี้
  question: "งั้นไม่ทันประชุมละ แบบนี้ขอเงินคืนได้ปะ"
  reference: "ขอคืนเงินไม่ได้ เพราะเวลาเปลี่ยนไป 1 ชั่วโมง 45 นาที ไม่เกิน 2 ชั่วโมง แต่เปลี่ยนวันเดินทางฟรีได้ 1 ครั้ง โดยแจ้งภายใน 15 ตุลาคม 2569"
  answerable: true

- id: airline-multi_passage-1
  domain: airline
  scenario: multi_passage
  context:
    - &baggage |
      อัตราค่าสัมภาระใต้ท้องเครื่อง ฟ้าลดาแอร์ (มีผล 1 มีนาคม 2569)

      ราคาเป็นบาท ต่อท่านต่อเที่ยวบิน สำหรับเส้นทางภายในประเทศ

      | น้ำหนัก | ซื้อพร้อมตั๋ว | ซื้อภายหลังทางเว็บหรือแอป |
      |---|---|---|
      | 15 กก. | 390 | 470 |
      | 20 กก. | 460 | 560 |
      | 25 กก. | 620 | 740 |
      | 30 กก. | 850 | 990 |

      ซื้อน้ำหนักออนไลน์ได้ถึง 4 ชั่วโมงก่อนเวลาออกเดินทาง หลังจากนั้นต้องซื้อที่เคาน์เตอร์เช็กอิน ราคา 900 บาทสำหรับ 15 กก. แรก น้ำหนักส่วนที่เกินจากที่ซื้อไว้คิดกิโลกรัมละ 320 บาท เศษของกิโลกรัมปัดขึ้น

      ผู้โดยสารที่ใช้รหัสการจองเดียวกันและมาเช็กอินพร้อมกันสามารถรวมน้ำหนักกันได้ ไม่จำกัดจำนวนชิ้น แต่กระเป๋าแต่ละใบต้องหนักไม่เกิน 32 กก. เพื่อความปลอดภัยของพนักงานลำเลียง รถเข็นเด็กและวีลแชร์ที่ผู้โดยสารใช้เองโหลดได้ฟรี

      กระเป๋าถือขึ้นเครื่องได้ท่านละ 1 ใบ หนักไม่เกิน 7 กก. หากตรวจพบที่ประตูขึ้นเครื่องว่าน้ำหนักเกิน เจ้าหน้าที่จะนำไปโหลดใต้ท้องเครื่องและเรียกเก็บใบละ 1,200 บาท
    - *cancellation
    - &sports |
      จะไปออกรอบ ปั่นเขา หรือโต้คลื่น ก็พกอุปกรณ์คู่ใจไปกับฟ้าลดาแอร์ได้

      อุปกรณ์กีฬาขนาดใหญ่ต้องซื้อแพ็กเกจแยกต่างหาก ใช้รวมกับน้ำหนักกระเป๋าปกติไม่ได้ ราคาต่อชิ้นต่อเที่ยวบินในประเทศเป็นดังนี้

      | อุปกรณ์ | น้ำหนักสูงสุด | จองออนไลน์ | ซื้อที่สนามบิน |
      |---|---|---|---|
      | ถุงกอล์ฟ | 15 กก. | 550 บาท | 850 บาท |
      | จักรยาน | 25 กก. | 800 บาท | 1,250 บาท |
      | กระดานโต้คลื่น | 20 กก. | 700 บาท | 1,100 บาท |

      แพ็กอย่างไรให้ถึงปลายทางปลอดภัย: จักรยานต้องถอดบันได หันแฮนด์ให้ขนานกับตัวถัง ปล่อยลมยางบางส่วน และบรรจุในกล่องหรือกระเป๋าจักรยาน กระดานโต้คลื่นต้องถอดฟินและยาวไม่เกิน 240 ซม. ส่วนถุงกอล์ฟต้องมีฝาครอบหัวไม้ที่ปิดสนิท เราไม่รับขนส่งจักรยานไฟฟ้า แม้จะถอดแบตเตอรี่ออกแล้วก็ตาม

      สำหรับอุปกรณ์ดำน้ำ คันเบ็ด และอุปกรณ์กีฬาชนิดอื่น กรุณาสอบถามราคาและวิธีบรรจุที่ 02-000-4100 ก่อนเดินทาง

      ในวันเดินทาง โปรดติดแท็กที่เคาน์เตอร์เช็กอิน แล้วนำอุปกรณ์ไปส่งที่ช่องสัมภาระขนาดใหญ่อย่างน้อย 60 นาทีก่อนเครื่องออก
  question: "ซื้อตั๋วฟ้าลดาไปเชียงรายขาเดียวไว้เมื่อวาน บินอาทิตย์หน้า ตอนนี้จะเข้าแอปไปเพิ่มกระเป๋า 20 โล กับจักรยานเสือหมอบ 1 คัน รวมเป็นเงินเท่าไหร่ครับ"
  reference: "รวม 1,360 บาท คือน้ำหนัก 20 กก. ที่ซื้อภายหลัง 560 บาท และจักรยานที่จองออนไลน์ 800 บาท"
  answerable: true

- id: airline-multi_passage-2
  domain: airline
  scenario: multi_passage
  context:
    - *baggage
    - *club
    - *changes
  question: "เป็นสมาชิก Gold ถือตั๋ว Lite เที่ยวเดียว คนเดียว จะเลื่อนไฟลต์ของสัปดาห์หน้าผ่านแอป ไฟลต์ใหม่แพงกว่าเดิม 600 บาท ต้องจ่ายทั้งหมดเท่าไรคะ"
  reference: "975 บาท คือค่าธรรมเนียมเปลี่ยนเที่ยวบิน 750 บาท ลด 50% เหลือ 375 บาท บวกส่วนต่างค่าโดยสาร 600 บาท"
  answerable: true

- id: airline-multi_passage-3
  domain: airline
  scenario: multi_passage
  context:
    - *pets
    - *schedule
    - *assistance
  question: "ลูกชาย 9 ขวบจะนั่งมรกตวิงส์เที่ยวบิน 418 ไปหายายที่ตรังคนเดียว วันศุกร์ที่ 6 พฤศจิกายน 2569 แม่ต้องพาไปถึงเคาน์เตอร์อย่างช้ากี่โมงคะ"
  reference: "ภายใน 15.15 น. เพราะเที่ยวบิน 418 ออกเวลาใหม่ 16.45 น. และเด็กที่ใช้บริการ UM ต้องมาถึงก่อนอย่างน้อย 90 นาที"
  answerable: true

- id: airline-near_miss-1
  domain: airline
  scenario: near_miss
  context:
    - *pets
  question: "มรกตวิงส์รับสัตว์เลี้ยงในห้องโดยสารได้เที่ยวบินละกี่ตัวคะ"
  answerable: false

- id: airline-near_miss-2
  domain: airline
  scenario: near_miss
  context:
    - *sports
  question: "โหลดชุดอุปกรณ์ดำน้ำ 15 กก. ไปภูเก็ต จองออนไลน์กี่บาท"
  answerable: false

- id: airline-near_miss-3
  domain: airline
  scenario: near_miss
  context:
    - *club
  question: "อยากเอาแต้มลดาคลับแลกตั๋วเที่ยวเดียวกรุงเทพฯ-ดานัง ช่วงที่ไม่ใช่เทศกาล ต้องใช้กี่คะแนนครับ"
  answerable: false

- id: airline-follow_up_near_miss-1
  domain: airline
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "ไปหาดใหญ่ ซื้อน้ำหนัก 25 โลพร้อมตั๋วเลย เท่าไหร่คะ"
    - role: assistant
      content: "620 บาทต่อท่านต่อเที่ยวบินค่ะ"
  context:
    - *baggage
  question: "ถ้าน้ำหนักเท่ากันแต่ไปสิงคโปร์ล่ะคะ"
  answerable: false

- id: airline-follow_up_near_miss-2
  domain: airline
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "คุณแม่เดินไม่ค่อยไหว ขอรถเข็นต้องแจ้งก่อนนานไหมครับ"
    - role: assistant
      content: "แจ้งล่วงหน้าอย่างน้อย 24 ชั่วโมงค่ะ ไม่มีค่าบริการ"
    - role: user
      content: "ท่านต้องใช้ออกซิเจนระหว่างบินด้วยครับ"
    - role: assistant
      content: "รับทราบค่ะ ต้องการสอบถามเรื่องใดเพิ่มเติมคะ"
  context:
    - *assistance
  question: "อันนี้ต้องแจ้งล่วงหน้ากี่ชั่วโมงครับ"
  answerable: false

- id: airline-follow_up_near_miss-3
  domain: airline
  scenario: follow_up_near_miss
  history:
    - role: user
      content: "เลานจ์ Lantara ที่กรุงเทพฯ เปิดกี่โมงถึงกี่โมงคะ"
    - role: assistant
      content: "เปิดทุกวัน ตั้งแต่ 05.00 น. ถึง 01.00 น. ค่ะ"
  context:
    - *lounge
  question: "แล้วที่ภูเก็ตล่ะคะ"
  answerable: false

- id: airline-empty_context-1
  domain: airline
  scenario: empty_context
  question: "ฟ้าลดาแอร์ เลือกที่นั่งแถวหน้าสุดต้องจ่ายเพิ่มกี่บาท"
  answerable: false

- id: airline-empty_context-2
  domain: airline
  scenario: empty_context
  question: "ขอสอบถามค่ะ ใบกำกับภาษีเต็มรูปของมรกตวิงส์ขอย้อนหลังได้ภายในกี่วันหลังเดินทางคะ พอดีต้องใช้เบิกบริษัท"
  answerable: false

- id: airline-empty_context-3
  domain: airline
  scenario: empty_context
  question: "บิน Lantara Airways ไปโอซาก้า อยากสั่งอาหารเจให้อาม่า ต้องสั่งก่อนบินกี่ชั่วโมงครับ"
  answerable: false
