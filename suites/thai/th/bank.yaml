- id: bank-direct-1
  domain: bank
  scenario: direct
  context:
    - &fixed_deposit |
      ธนาคารธารทิพย์ อัตราดอกเบี้ยเงินฝากประจำ "ทิพย์ทวี" สำหรับบุคคลธรรมดา
      มีผลตั้งแต่วันที่ 1 มีนาคม 2568

      | ระยะเวลาฝาก | ยอดฝากต่ำกว่า 1 ล้านบาท | ยอดฝากตั้งแต่ 1 ล้านบาทขึ้นไป |
      |---|---|---|
      | 3 เดือน | 0.95% ต่อปี | 1.10% ต่อปี |
      | 6 เดือน | 1.20% ต่อปี | 1.35% ต่อปี |
      | 12 เดือน | 1.60% ต่อปี | 1.75% ต่อปี |
      | 24 เดือน | 1.85% ต่อปี | 2.05% ต่อปี |

      ฝากขั้นต่ำรายการละ 10,000 บาท ลูกค้าอายุ 55 ปีบริบูรณ์ขึ้นไป ณ วันที่ฝาก รับดอกเบี้ยเพิ่มจากตารางอีก 0.15% ต่อปี เฉพาะระยะเวลาฝาก 12 เดือนและ 24 เดือน ธนาคารจ่ายดอกเบี้ยครั้งเดียวเมื่อครบกำหนด โดยหักภาษี ณ ที่จ่าย 15% ของดอกเบี้ยที่ได้รับ

      กรณีถอนก่อนครบกำหนด หากฝากไม่ถึง 3 เดือนจะไม่ได้รับดอกเบี้ย หากฝากตั้งแต่ 3 เดือนขึ้นไปจะได้รับดอกเบี้ย 0.30% ต่อปีตามจำนวนวันที่ฝากจริง ทั้งนี้ต้องถอนเต็มจำนวนของรายการฝากนั้น

      เมื่อครบกำหนดแล้วผู้ฝากมิได้แจ้งเป็นอย่างอื่น ธนาคารจะต่ออายุการฝากด้วยระยะเวลาเดิม ในอัตราดอกเบี้ยที่ประกาศใช้ ณ วันต่ออายุ
  question: แม่อายุ 62 จะฝากประจำทิพย์ทวี 6 เดือน ยอด 1 ล้านพอดี ได้ดอกกี่เปอร์เซ็นต์คะ
  reference: 1.35% ต่อปี (ดอกเบี้ยเพิ่มสำหรับผู้มีอายุ 55 ปีขึ้นไปไม่ใช้กับการฝาก 6 เดือน)
  answerable: true

- id: bank-direct-2
  domain: bank
  scenario: direct
  context:
    - &maintenance |
      ประกาศธนาคารธารทิพย์ เรื่อง ปิดปรับปรุงระบบชั่วคราว

      ธนาคารจะย้ายระบบบัญชีเงินฝากไปยังศูนย์ข้อมูลแห่งใหม่ ในคืนวันเสาร์ที่ 17 ต่อเนื่องถึงเช้าวันอาทิตย์ที่ 18 พฤษภาคม 2568 จึงจำเป็นต้องงดให้บริการบางช่องทาง ดังนี้

      1. แอป Thanthip Go และอินเทอร์เน็ตแบงก์กิ้ง ตั้งแต่เวลา 23.00 น. ถึง 05.00 น.
      2. ตู้ ATM และเครื่องรับฝากเงินสดของธนาคาร ตั้งแต่เวลา 01.00 น. ถึง 03.30 น.
      3. การชำระค่าสินค้าด้วยบัตรเดบิต ทั้งหน้าร้านและออนไลน์ ตั้งแต่เวลา 00.30 น. ถึง 04.30 น.

      บัตรเครดิตยังใช้ชำระเงินที่ร้านค้าได้ตามปกติ แต่ SMS แจ้งยอดใช้จ่ายอาจล่าช้า สำหรับรายการโอนเงินที่ตั้งล่วงหน้าไว้ในวันที่ 18 พฤษภาคม ระบบจะเลื่อนเวลาทำรายการจาก 04.00 น. เป็น 08.00 น. ของวันเดียวกัน ลูกค้าไม่ต้องตั้งรายการใหม่

      หากบัตรสูญหายหรือสงสัยว่าถูกมิจฉาชีพหลอกลวง โปรดโทร 02-000-1100 กด 9 ได้ตลอด 24 ชั่วโมง ธนาคารไม่มีนโยบายส่งลิงก์ให้ลูกค้ายืนยันตัวตนหลังการปรับปรุงระบบ และขออภัยในความไม่สะดวกมา ณ โอกาสนี้
  question: เช้ามืดวันที่ 18 พ.ค. ต้องไปจ่ายตลาดตอนตีสี่ ตอนนั้นโอนผ่านแอปหรือกดเงินที่ตู้ได้ยังครับ
  reference: กดเงินที่ตู้ ATM ได้แล้ว เพราะงดบริการถึง 03.30 น. แต่ยังโอนผ่านแอปไม่ได้จนถึง 05.00 น.
  answerable: true

- id: bank-direct-3
  domain: bank
  scenario: direct
  context:
    - &home_loan |
      จาก: homeloan@mekhabank.example
      เรื่อง: แจ้งผลอนุมัติสินเชื่อบ้านเมฆาอุ่นใจ

      เรียน ท่านผู้ขอสินเชื่อ

      ธนาคารเมฆาพาณิชย์มีความยินดีแจ้งว่า คำขอสินเชื่อของท่านได้รับอนุมัติในวงเงิน 3,200,000 บาท ระยะเวลาผ่อน 30 ปี อัตราดอกเบี้ยปีที่ 1 คงที่ 2.49% ต่อปี ปีที่ 2-3 เท่ากับ MRR ลบ 3.40% และหลังจากนั้น MRR ลบ 1.25% โดยมีค่างวดในช่วง 3 ปีแรกเดือนละ 14,600 บาท

      ท่านสามารถชำระเกินค่างวดหรือปิดบัญชีก่อนกำหนดด้วยเงินของท่านเองได้โดยไม่มีค่าปรับ เว้นแต่เป็นการรีไฟแนนซ์ไปสถาบันการเงินอื่นภายใน 3 ปีแรก ซึ่งมีค่าปรับ 2% ของเงินต้นคงเหลือ

      ธนาคารจะสำรองจ่ายค่าจดจำนองจำนวน 32,000 บาทให้ตามแคมเปญที่ท่านเลือก หากท่านปิดบัญชีภายใน 5 ปีนับจากวันทำสัญญา ไม่ว่าด้วยเหตุใด ท่านต้องคืนเงินส่วนนี้เต็มจำนวน อนึ่ง ท่านต้องทำประกันอัคคีภัยสำหรับหลักประกันตลอดอายุสัญญา โดยเลือกบริษัทประกันได้เอง

      ผลอนุมัตินี้มีอายุ 60 วัน กรุณานัดวันทำสัญญาและโอนกรรมสิทธิ์ล่วงหน้าอย่างน้อย 5 วันทำการ ที่โทร 02-000-2240

      ขอแสดงความนับถือ
      ฝ่ายสินเชื่อที่อยู่อาศัย
  question: หากผ่อนครบ 4 ปีแล้วรีไฟแนนซ์ไปธนาคารอื่น จะมีค่าปรับหรือต้องคืนเงินอะไรให้ธนาคารนอกจากยอดหนี้หรือไม่ครับ
  reference: ไม่มีค่าปรับเพราะพ้น 3 ปีแรกแล้ว แต่ต้องคืนค่าจดจำนอง 32,000 บาท เพราะปิดบัญชีภายใน 5 ปี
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
  question: จะโอนค่าเทอมลูกเป็นเงินยูโรเข้าบัญชีมหาวิทยาลัยโดยตรงผ่านแอป มีใบแจ้งหนี้แนบ และอยากให้ปลายทางได้เงินเต็มจำนวน เสียค่าธรรมเนียมเท่าไรคะ
  reference: 900 บาท เป็นค่าบริการ Full Pay สกุลยูโร ส่วนค่าธรรมเนียมโอนได้รับยกเว้น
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
  question: เงินเดือนออกวันศุกร์ สัปดาห์นั้นไม่มีวันหยุด ในไฟล์มีพนักงาน 40 คน ใช้บัญชีธนาคารอื่นอยู่ 2 คน ต้องอนุมัติอย่างช้าวันไหน กี่โมงคะ
  reference: ภายในวันพุธ เวลา 14.00 น. (2 วันทำการก่อนวันจ่ายเงินเดือน) เพราะในไฟล์มีบัญชีต่างธนาคาร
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
  question: เพิ่งได้บัตร Roam มา ยังไม่ได้ตั้งค่าอะไรเลย ถ้ารูดที่ญี่ปุ่นแล้วเงินเยนไม่พอ แต่ในบัตรมีทั้งเงินบาทกับดอลลาร์เหลืออยู่ มันจะตัดจากอันไหนอะ
  reference: ไม่ตัดจากทั้งสองสกุล รายการจะถูกปฏิเสธ เพราะบัตรใหม่ปิด Auto Convert ไว้ หากเปิดใช้ ระบบจึงจะตัดส่วนที่ขาดจากกระเป๋าเงินบาท
  answerable: true

- id: bank-follow_up-1
  domain: bank
  scenario: follow_up
  history:
    - role: user
      content: บัตรเดบิตเมฆาพลัสค่ารายปีเท่าไหร่คะ
    - role: assistant
      content: ปีละ 450 บาทค่ะ
  context:
    - &debit_card |
      คำถามที่พบบ่อย: บัตรเดบิตธนาคารเมฆาพาณิชย์

      ถาม: บัตรมีกี่แบบ ต่างกันอย่างไร
      ตอบ: มี 2 แบบ บัตรเมฆาเบสิกมีค่าธรรมเนียมรายปี 200 บาท ใช้บัตรถอนเงินที่ตู้ ATM ได้วันละ 50,000 บาท ส่วนบัตรเมฆาพลัสมีค่าธรรมเนียมรายปี 450 บาท ถอนได้วันละ 150,000 บาท และมีประกันอุบัติเหตุวงเงิน 100,000 บาท

      ถาม: บัตรหายต้องทำอย่างไร
      ตอบ: อายัดบัตรทันทีในแอป Mekha Mobile หรือโทร 02-000-2200 แล้วขอบัตรใหม่ได้ทั้งในแอปและที่สาขา ค่าออกบัตรทดแทนอยู่ที่ 100 บาทสำหรับบัตรเบสิก และ 150 บาทสำหรับบัตรพลัส รับที่สาขาได้ทันที หากให้ส่งทางไปรษณีย์มีค่าจัดส่งเพิ่ม 40 บาท ใช้เวลา 5-7 วันทำการ

      ถาม: ชิปเสียหรือบัตรถูกตู้ยึด ต้องเสียค่าบัตรใหม่ไหม
      ตอบ: หากชิปเสียจากการใช้งานปกติ หรือบัตรถูกยึดเพราะตู้ของธนาคารขัดข้อง ธนาคารออกบัตรใหม่และจัดส่งให้ฟรี

      ถาม: กดรหัสผิดจนบัตรถูกล็อก ต้องทำบัตรใหม่หรือเปล่า
      ตอบ: ไม่ต้อง เมื่อกดผิดติดกัน 3 ครั้ง บัตรจะถูกระงับชั่วคราว ลูกค้าตั้งรหัสใหม่ได้เองที่เมนู "จัดการบัตร" แล้วใช้บัตรใบเดิมต่อได้เลย
  question: แล้วถ้าทำหาย ขอใบใหม่ให้ส่งมาที่บ้าน เสียทั้งหมดกี่บาท
  reference: 190 บาท (ค่าออกบัตรเมฆาพลัสทดแทน 150 บาท และค่าจัดส่ง 40 บาท)
  answerable: true

- id: bank-follow_up-2
  domain: bank
  scenario: follow_up
  history:
    - role: user
      content: สนใจเช่าตู้นิรภัยขนาดกลางครับ มีที่สาขาไหนบ้าง
    - role: assistant
      content: ตู้ขนาดกลางมีที่สาขาสีลมและสาขาเชียงใหม่ค่ะ
    - role: user
      content: ผมสะดวกเชียงใหม่ ค่าเช่าเท่าไรครับ
    - role: assistant
      content: ปีละ 3,200 บาทค่ะ
  context:
    - &safe_box |
      ระเบียบการเช่าตู้นิรภัย ธนาคารเมฆาพาณิชย์ (ฉบับปรับปรุง พ.ศ. 2568)

      ข้อ 1 ผู้เช่าต้องมีอายุ 20 ปีบริบูรณ์ขึ้นไป และมีบัญชีออมทรัพย์กับธนาคารเพื่อหักค่าเช่ารายปี

      ข้อ 2 สาขาสีลมมีตู้ 3 ขนาด ค่าเช่าต่อปี ได้แก่ ขนาดเล็ก 2,500 บาท ขนาดกลาง 4,000 บาท และขนาดใหญ่ 7,500 บาท สาขาเชียงใหม่มีตู้ 2 ขนาด ได้แก่ ขนาดเล็ก 2,000 บาท และขนาดกลาง 3,200 บาท

      ข้อ 3 ในวันทำสัญญา ผู้เช่าต้องวางเงินมัดจำกุญแจ 3,000 บาทสำหรับตู้ขนาดเล็ก หรือ 5,000 บาทสำหรับตู้ขนาดกลางและขนาดใหญ่ ธนาคารจะคืนให้เมื่อเลิกเช่าและส่งคืนกุญแจครบทั้ง 2 ดอก

      ข้อ 4 ห้องนิรภัยสาขาสีลมเปิดวันจันทร์ถึงวันศุกร์ เวลา 09.00-15.00 น. สาขาเชียงใหม่เปิดวันจันทร์ถึงวันเสาร์ เวลา 10.00-16.00 น. ผู้เช่าเปิดตู้ได้ฟรีปีละ 12 ครั้ง ครั้งต่อไปคิดครั้งละ 100 บาท

      ข้อ 5 หากกุญแจสูญหาย ผู้เช่าต้องนำใบแจ้งความมาแสดง และรับผิดชอบค่าเจาะตู้พร้อมเปลี่ยนชุดกุญแจตามที่ช่างเรียกเก็บจริง

      ข้อ 6 ห้ามเก็บอาวุธ วัตถุไวไฟ ของสด และสิ่งผิดกฎหมายไว้ในตู้
  question: ต้องวางมัดจำเท่าไร แล้วที่นั่นเข้าไปเปิดตู้วันเสาร์ได้ไหมครับ
  reference: มัดจำกุญแจตู้ขนาดกลาง 5,000 บาท และสาขาเชียงใหม่เข้าเปิดตู้วันเสาร์ได้ เวลา 10.00-16.00 น.
  answerable: true

- id: bank-follow_up-3
  domain: bank
  scenario: follow_up
  history:
    - role: user
      content: เพิ่งย้ายแอป Mekha Mobile มาเครื่องใหม่เมื่อเช้า ทำไมโอนได้แค่สองหมื่น ปกติตั้งไว้สามแสน
    - role: assistant
      content: หลังเปิดใช้แอปบนเครื่องใหม่ ระบบจะจำกัดวงเงินโอนไว้ชั่วคราวที่วันละ 20,000 บาทเพื่อความปลอดภัยค่ะ
  context:
    - &app_limits |
      คู่มือ Mekha Mobile: ตั้งค่าวงเงินต่อวัน

      เข้าเมนู ตั้งค่า > จัดการวงเงิน เลือกประเภทรายการ ใส่วงเงินที่ต้องการ แล้วยืนยันด้วย PIN การลดวงเงินมีผลทันที ส่วนการเพิ่มวงเงินต้องสแกนใบหน้าทุกครั้ง

      - โอนเงิน: ค่าเริ่มต้น 100,000 บาท ปรับได้สูงสุด 1,000,000 บาท
      - จ่ายบิลและสแกน QR: ค่าเริ่มต้น 50,000 บาท ปรับได้สูงสุด 300,000 บาท
      - ถอนเงินไม่ใช้บัตร: ค่าเริ่มต้น 10,000 บาท ปรับได้สูงสุด 40,000 บาท โดยนับแยกจากวงเงินถอนของบัตรเดบิต

      เมื่อเปลี่ยนโทรศัพท์
      ใน 48 ชั่วโมงแรกหลังเปิดใช้แอปบนเครื่องใหม่ วงเงินโอนจะเหลือวันละ 20,000 บาท จากนั้นจะกลับเป็นค่าที่คุณตั้งไว้โดยอัตโนมัติ หากต้องการใช้วงเงินเดิมก่อนครบเวลา ให้นำบัตรประชาชนไปยืนยันตัวตนที่สาขาหรือตู้ ATM ที่มีป้าย Mekha ID ทั้งนี้ Call Center ไม่สามารถปลดข้อจำกัดนี้ให้ได้

      สแกนใบหน้าไม่ผ่าน
      ถอดแว่นและหน้ากาก แล้วลองอีกครั้งในที่ที่มีแสงเพียงพอ หากไม่ผ่านติดกัน 5 ครั้ง ต้องไปถ่ายภาพใบหน้าใหม่ที่สาขา
  question: รอไม่ได้อะ โทรไปให้เขาปลดให้ได้มั้ย หรือต้องทำไง
  reference: โทรให้ Call Center ปลดไม่ได้ ต้องนำบัตรประชาชนไปยืนยันตัวตนที่สาขาหรือตู้ ATM ที่มีป้าย Mekha ID
  answerable: true

- id: bank-multi_passage-1
  domain: bank
  scenario: multi_passage
  context:
    - &credit_card |
      สรุปเงื่อนไขบัตรเครดิตธนาคารธารทิพย์

      ประเภทบัตรและค่าธรรมเนียม
      บัตรคลาสสิกสำหรับผู้มีรายได้ตั้งแต่ 15,000 บาทต่อเดือน ค่าธรรมเนียมรายปีบัตรหลัก 800 บาท ยกเว้นให้เมื่อมียอดใช้จ่ายสะสมในรอบปีตั้งแต่ 60,000 บาท บัตรแพลทินัมสำหรับผู้มีรายได้ตั้งแต่ 50,000 บาทต่อเดือน ค่าธรรมเนียมรายปีบัตรหลัก 3,000 บาท ยกเว้นให้เมื่อมียอดใช้จ่ายสะสมในรอบปีตั้งแต่ 200,000 บาท

      การนับยอดใช้จ่ายสะสม
      ธนาคารนับรายการซื้อสินค้าและบริการทั้งในและต่างประเทศ ไม่รวมการเบิกถอนเงินสด การซื้อกองทุน และรายการที่ยกเลิกภายหลัง สำหรับรายการผ่อนชำระให้เป็นไปตามเงื่อนไขของแต่ละโปรโมชัน

      การชำระเงิน
      บัตรทั้งสองประเภทสรุปยอดทุกวันที่ 20 และครบกำหนดชำระวันที่ 10 ของเดือนถัดไป หากชำระไม่เต็มจำนวน ธนาคารคิดดอกเบี้ย 16% ต่อปีนับจากวันที่บันทึกรายการ การเบิกถอนเงินสดมีค่าธรรมเนียม 3% ของยอดที่เบิก ยังไม่รวมภาษีมูลค่าเพิ่ม

      การทักท้วงรายการ
      ผู้ถือบัตรที่พบรายการไม่ถูกต้อง โปรดแจ้งภายใน 15 วันนับจากวันที่ได้รับใบแจ้งยอด ที่โทร 02-000-1100
    - *maintenance
    - &instalments |
      ร้อนนี้ผ่อนสบาย 0% กับบัตรเครดิตธารทิพย์

      แอร์เก่าไม่เย็น ตู้เย็นเริ่มงอแง ถึงเวลาเปลี่ยนแล้ว! ซื้อเครื่องใช้ไฟฟ้าที่ร้านค้าที่ร่วมรายการ ตั้งแต่ 1 มีนาคม ถึง 31 พฤษภาคม 2568 ผ่อน 0% ได้นาน 6 เดือนเมื่อมียอดตั้งแต่ 5,000 บาทต่อเซลส์สลิป หรือนาน 10 เดือนเมื่อมียอดตั้งแต่ 15,000 บาท ใช้ได้ทั้งบัตรคลาสสิกและบัตรแพลทินัม

      คุ้มอีกต่อ รับเครดิตเงินคืน
      - ยอดผ่อน 15,000-39,999 บาทต่อเซลส์สลิป รับคืน 300 บาท
      - ยอดผ่อนตั้งแต่ 40,000 บาทต่อเซลส์สลิป รับคืน 1,000 บาท

      เพียงลงทะเบียนในแอป Thanthip Go ก่อนซื้อหรือภายในวันที่ซื้อ จำกัดเครดิตเงินคืนคนละ 2,000 บาทตลอดรายการ โดยจะเข้าบัญชีบัตรภายใน 60 วันหลังจบรายการ

      ยอดผ่อนในรายการนี้ไม่ได้รับคะแนนสะสม และนับเป็นยอดใช้จ่ายสะสมเพื่อยกเว้นค่าธรรมเนียมรายปีได้ครึ่งหนึ่งของราคาสินค้า โดยนับให้ทันทีในวันที่ซื้อ วงเงินบัตรจะถูกกันไว้เต็มราคาสินค้าและทยอยคืนตามงวดที่ชำระ
  question: ถือบัตรแพลทินัมของธารทิพย์ รอบปีนี้รูดซื้อของปกติไป 150,000 กับผ่อนแอร์โปรร้อนนี้ผ่อนสบายอีก 60,000 ต้องรูดอีกเท่าไหร่ถึงจะฟรีค่าธรรมเนียมรายปีคะ
  reference: อีก 20,000 บาท เพราะยอดผ่อนนับได้ครึ่งเดียวคือ 30,000 บาท รวมเป็น 180,000 บาท จากเกณฑ์ 200,000 บาท
  answerable: true

- id: bank-multi_passage-2
  domain: bank
  scenario: multi_passage
  context:
    - *safe_box
    - *app_limits
    - *debit_card
  question: มีบัตรเมฆาเบสิก ถ้ากดด้วยบัตรแล้วถอนแบบไม่ใช้บัตรด้วย โดยปรับวงเงินในแอปให้สุด วันเดียวจะถอนเงินสดได้รวมเท่าไรครับ
  reference: 90,000 บาท (ถอนด้วยบัตร 50,000 บาท และถอนไม่ใช้บัตรอีก 40,000 บาท)
  answerable: true

- id: bank-multi_passage-3
  domain: bank
  scenario: multi_passage
  context:
    - *credit_card
    - *fixed_deposit
  question: ดิฉันอายุ 58 ปี ฝากประจำทิพย์ทวี 12 เดือน จำนวน 400,000 บาท เมื่อครบกำหนดจะได้รับดอกเบี้ยหลังหักภาษีกี่บาทคะ
  reference: 5,950 บาท (อัตรา 1.60% บวก 0.15% เป็น 1.75% ได้ดอกเบี้ย 7,000 บาท หักภาษี 1,050 บาท)
  answerable: true

- id: bank-near_miss-1
  domain: bank
  scenario: near_miss
  context:
    - *fixed_deposit
  question: ถ้าฝากประจำ 12 เดือนกับธารทิพย์ในนามบริษัท ยอด 2 ล้านบาท ได้ดอกเบี้ยปีละกี่เปอร์เซ็นต์ครับ
  answerable: false

- id: bank-near_miss-2
  domain: bank
  scenario: near_miss
  context:
    - *home_loan
  question: พอขึ้นปีที่ 4 ค่างวดบ้านจะเป็นเดือนละกี่บาทคะ
  answerable: false

- id: bank-near_miss-3
  domain: bank
  scenario: near_miss
  context:
    - *credit_card
  question: บัตรเสริมแพลทินัม ค่าธรรมเนียมรายปีเท่าไหร่
  answerable: false

- id: bank-follow_up_near_miss-1
  domain: bank
  scenario: follow_up_near_miss
  history:
    - role: user
      content: โอนเงินเยนผ่านแอป Lanternbay แบบให้ปลายทางได้เต็มจำนวน ต้องจ่ายเพิ่มเท่าไรครับ
    - role: assistant
      content: ค่าบริการ Full Pay สกุลเยนอยู่ที่ 1,200 บาท เพิ่มจากค่าธรรมเนียมโอนผ่านแอป 250 บาทค่ะ
  context:
    - *remittance
  question: แล้วสกุลนี้ปกติกี่วันเงินถึงครับ
  answerable: false

- id: bank-follow_up_near_miss-2
  domain: bank
  scenario: follow_up_near_miss
  history:
    - role: user
      content: ตู้นิรภัยขนาดใหญ่ที่สาขาสีลม ค่าเช่าปีละเท่าไรคะ
    - role: assistant
      content: ปีละ 7,500 บาท และมีเงินมัดจำกุญแจ 5,000 บาทค่ะ
  context:
    - *safe_box
  question: แล้วขนาดนี้ ข้างในกว้าง ยาว สูงกี่เซนติเมตรคะ
  answerable: false

- id: bank-follow_up_near_miss-3
  domain: bank
  scenario: follow_up_near_miss
  history:
    - role: user
      content: ซื้อตู้เย็น 24,000 ใช้บัตรธารทิพย์ผ่อน 0% ได้กี่เดือน
    - role: assistant
      content: ผ่อนได้นานสุด 10 เดือน เมื่อซื้อที่ร้านค้าที่ร่วมรายการภายในวันที่ 31 พฤษภาคม 2568 ค่ะ
    - role: user
      content: มีเงินคืนด้วยป่าว
    - role: assistant
      content: ได้เครดิตเงินคืน 300 บาทค่ะ โดยต้องลงทะเบียนในแอป Thanthip Go ก่อนซื้อหรือภายในวันที่ซื้อ
  context:
    - *instalments
  question: ถ้าผ่อนไป 4 งวดแล้วโปะปิดเลย จะโดนเรียกเงินก้อนนั้นคืนมั้ย
  answerable: false

- id: bank-empty_context-1
  domain: bank
  scenario: empty_context
  question: บัญชีออมทรัพย์ธนาคารธารทิพย์ไม่ได้เคลื่อนไหวมาปีกว่า จะโดนหักค่ารักษาบัญชีเดือนละกี่บาทคะ
  answerable: false

- id: bank-empty_context-2
  domain: bank
  scenario: empty_context
  question: ขอทราบวงเงินกู้สูงสุดของสินเชื่อ SME แบบไม่มีหลักประกันของธนาคารเมฆาพาณิชย์ครับ
  answerable: false

- id: bank-empty_context-3
  domain: bank
  scenario: empty_context
  question: ขอหนังสือรับรองฐานะการเงินกับธนาคาร Lanternbay ไปยื่นวีซ่า รอกี่วันอะ
  answerable: false
