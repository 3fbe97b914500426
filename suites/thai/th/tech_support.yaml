- id: tech_support-direct-1
  domain: tech_support
  scenario: direct
  context:
    - &packages |
      แพ็กเกจเน็ตบ้าน ลมบนไฟเบอร์ สำหรับลูกค้าใหม่ที่สมัครภายใน 30 มิถุนายน 2569

      | แพ็กเกจ | ดาวน์โหลด/อัปโหลด (Mbps) | รายเดือน (บาท) | สัญญา | อุปกรณ์ที่ให้ยืม |
      |---|---|---|---|---|
      | Lite | 300/100 | 399 | 12 เดือน | เราเตอร์ |
      | Home | 500/500 | 549 | 12 เดือน | เราเตอร์ |
      | Family | 1,000/500 | 749 | 24 เดือน | เราเตอร์ + Mesh 1 จุด |
      | Creator | 1,000/1,000 | 1,090 | 24 เดือน | เราเตอร์ + Mesh 2 จุด |

      บ้านหลายชั้น สัญญาณไปไม่ถึง? เช่า Mesh เพิ่มได้ทุกแพ็กเกจ จุดละ 80 บาทต่อเดือน ส่วนใครที่ต้องการ Public IP แบบคงที่ไว้ดูกล้องหรือเปิดเซิร์ฟเวอร์ สมัครเสริมได้ในแพ็กเกจ Family และ Creator เดือนละ 200 บาท

      ฟรีค่าติดตั้ง รวมสายไฟเบอร์จากจุดกระจายสัญญาณถึงตัวบ้าน 250 เมตรแรก ส่วนที่เกินคิดเมตรละ 15 บาท ช่างจะวัดระยะและแจ้งให้ทราบก่อนเริ่มงาน

      ราคาทั้งหมดรวมภาษีมูลค่าเพิ่มแล้ว ความเร็วที่ระบุเป็นความเร็วสูงสุดเมื่อต่อผ่านสาย LAN ตรวจสอบพื้นที่ให้บริการได้ที่ lombon.example
  question: อยากได้อัปโหลดอย่างน้อย 500 แล้วก็ต้องขอ Fixed IP ได้ด้วย แพ็กไหนถูกสุด รวมแล้วเดือนละเท่าไหร่ครับ
  reference: แพ็กเกจ Family รวมเดือนละ 949 บาท (ค่าแพ็กเกจ 749 บาท และ IP คงที่ 200 บาท)
  answerable: true

- id: tech_support-direct-2
  domain: tech_support
  scenario: direct
  context:
    - &outage |
      ประกาศลมบนไฟเบอร์ เรื่อง การชดเชยกรณีอินเทอร์เน็ตขัดข้องในจังหวัดเชียงใหม่

      ตามที่เกิดพายุฤดูร้อนเมื่อวันที่ 21 เมษายน 2569 ทำให้เสาไฟฟ้าล้มและสายเคเบิลหลักขาดหลายจุด ขณะนี้ทีมช่างได้ซ่อมแซมแล้วเสร็จทุกพื้นที่ บริษัทฯ ขออภัยเป็นอย่างยิ่ง และขอชดเชยให้ลูกค้าเน็ตบ้านดังนี้

      - อำเภอสันทราย ซึ่งขัดข้อง 9 ชั่วโมง รับส่วนลด 50 บาท
      - อำเภอแม่ริม ซึ่งขัดข้อง 31 ชั่วโมง รับส่วนลด 120 บาท
      - อำเภอดอยสะเก็ด ซึ่งขัดข้อง 54 ชั่วโมง รับส่วนลด 250 บาท

      ส่วนลดจะหักจากบิลเดือนพฤษภาคม 2569 โดยอัตโนมัติ ไม่ต้องลงทะเบียน สำหรับลูกค้าที่ชำระล่วงหน้าแบบรายปี บริษัทฯ จะเพิ่มวันใช้งานให้ 10 วันแทนส่วนลด เท่ากันทั้งสามอำเภอ ส่วนลูกค้าองค์กรจะได้รับการชดเชยตามสัญญาของแต่ละราย โดยผู้ดูแลบัญชีจะติดต่อไปโดยตรง

      ลูกค้าที่ซื้อเน็ตมือถือเพิ่มในช่วงดังกล่าว สามารถส่งใบเสร็จผ่านแอปลมบนภายใน 15 พฤษภาคม 2569 เพื่อขอรับเงินคืนตามจริง สูงสุด 100 บาท หากยังใช้งานไม่ได้ โปรดโทร 02-000-5300 ตลอด 24 ชั่วโมง
  question: บ้านอยู่แม่ริม จ่ายค่าเน็ตล่วงหน้าเป็นรายปีไปแล้ว ที่เน็ตล่มตอนพายุเข้าจะได้ชดเชยเป็นอะไรคะ
  reference: ได้วันใช้งานเพิ่ม 10 วันแทนส่วนลดค่าบริการ
  answerable: true

- id: tech_support-direct-3
  domain: tech_support
  scenario: direct
  context:
    - &password_email |
      จาก: ฝ่ายเทคโนโลยีสารสนเทศ ธารเมฆาโลจิสติกส์
      ถึง: พนักงานทุกท่าน
      เรื่อง: กติการหัสผ่านและ MFA ใหม่ เริ่ม 1 กรกฎาคม 2569

      สวัสดีค่ะทุกท่าน

      ตั้งแต่เดือนหน้า รหัสผ่านบัญชีบริษัทต้องยาวอย่างน้อย 12 ตัวอักษร และห้ามซ้ำกับ 5 รหัสล่าสุด พนักงานทั่วไปต้องเปลี่ยนทุก 180 วัน ส่วนฝ่ายการเงินและฝ่ายบุคคลต้องเปลี่ยนทุก 90 วันนะคะ

      ถ้าใส่รหัสผิดติดกัน 5 ครั้ง บัญชีจะถูกล็อก 20 นาทีแล้วปลดเอง แต่ถ้าโดนล็อกเป็นรอบที่สองในวันเดียวกัน ระบบจะไม่ปลดให้ ต้องโทร 7700 เพื่อยืนยันตัวตนกับเจ้าหน้าที่ค่ะ

      สำหรับ MFA เราจะเลิกส่งรหัสทาง SMS และเปลี่ยนไปใช้แอป Mekha Key แทน ใครจะเปลี่ยนมือถือ ถ้าเครื่องเก่ายังอยู่ ย้ายเองได้จากเมนู "ย้ายอุปกรณ์" แต่ถ้าเครื่องหายหรือเปิดไม่ติด ให้หัวหน้างานเปิดทิกเก็ตรับรอง แล้วไอทีจะออกรหัสชั่วคราวที่ใช้ได้ 8 ชั่วโมงให้ พนักงานคลังที่พกมือถือเข้าพื้นที่ไม่ได้ ติดต่อรับโทเคนแบบพวงกุญแจได้ที่ห้องไอที ชั้น 2

      ย้ำอีกครั้งว่าฝ่ายไอทีไม่มีนโยบายขอรหัสผ่านทางแชตหรือโทรศัพท์ค่ะ
  question: เมื่อเช้าใส่รหัสผิดจนโดนล็อกไปทีนึง บ่ายนี้โดนอีกแล้ว รอ 20 นาทีเหมือนเดิมใช่ป่ะ
  reference: ไม่ใช่ การถูกล็อกรอบที่สองในวันเดียวกันจะไม่ปลดเอง ต้องโทร 7700 เพื่อยืนยันตัวตนกับเจ้าหน้าที่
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
  question: ที่ออฟฟิศยังใช้ LedgerNok 6.5 อยู่เลยค่ะ ลง 7.2 ทับได้เลยไหม หรือต้องทำอะไรก่อน
  reference: ลงทับเลยไม่ได้ ต้องอัปเกรดเป็น 6.8 และเปิดไฟล์บริษัทแต่ละไฟล์ในเวอร์ชันนั้นหนึ่งครั้งเพื่อแปลงข้อมูล แล้วสำรองข้อมูลก่อนติดตั้ง 7.2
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
  question: เดือนหน้าต้องไปประชุมที่ญี่ปุ่นและต้องต่อ VPN ขอทราบว่าต้องยื่นเรื่องล่วงหน้ากี่วัน และใครเป็นผู้อนุมัติครับ
  reference: ยื่นแบบฟอร์ม Overseas Access ล่วงหน้าอย่างน้อย 7 วันทำการ โดยต้องได้รับอนุมัติจากทั้งหัวหน้างานและทีมความปลอดภัยสารสนเทศ
  answerable: true

- id: tech_support-english_document-3
  domain: tech_support
  scenario: english_document
  context:
    - *release_notes
  question: เซฟใบแจ้งหนี้เป็น PDF แล้ววรรณยุกต์ซ้อนกัน แก้ยังไง ไม่อยากเปลี่ยนเทมเพลต Classic
  reference: เปิดตัวเลือก "Embed fonts" ที่เมนู Settings > Printing
  answerable: true

- id: tech_support-follow_up-1
  domain: tech_support
  scenario: follow_up
  history:
    - role: user
      content: เน็ตใช้ไม่ได้ ไฟ NET เป็นสีส้ม ในแอปขึ้น E21
    - role: assistant
      content: รหัส E21 หมายถึงบริการถูกระงับเพราะมียอดค้างชำระ สามารถชำระผ่านแอปหรือที่เคาน์เตอร์ก็ได้ค่ะ
  context:
    - &router |
      คู่มือเราเตอร์ลมบน รุ่น LB-620: เช็กเองก่อนเรียกช่าง

      เมื่อใช้อินเทอร์เน็ตไม่ได้ ให้ดูไฟด้านหน้าเครื่องก่อนเป็นอันดับแรก

      ไฟ LOS กะพริบสีแดง แสดงว่าไม่มีสัญญาณแสงเข้ามา ให้ตรวจว่าหัวสายสีเขียวใต้เครื่องเสียบแน่นและสายไม่หักงอ ห้ามมองเข้าไปที่ปลายสาย หากยังกะพริบอยู่ ให้แจ้งช่างที่ 02-000-5300 ได้เลยโดยไม่ต้องรีสตาร์ต

      ไฟ PON กะพริบสีเขียว แสดงว่าเครื่องกำลังลงทะเบียนกับชุมสาย ให้รอ 5 นาที หากไฟยังไม่นิ่ง ให้ถอดปลั๊ก 30 วินาทีแล้วเสียบใหม่

      ไฟ PON นิ่งแต่ไฟ NET เป็นสีส้ม ให้เปิดแอปลมบนเพื่อดูรหัสข้อผิดพลาด
      - E21: บริการถูกระงับเพราะมียอดค้างชำระ เมื่อชำระผ่านแอปจะใช้งานได้ภายใน 15 นาที หากชำระที่เคาน์เตอร์จะใช้เวลาไม่เกิน 4 ชั่วโมง
      - E22: ชื่อผู้ใช้หรือรหัสผ่าน PPPoE ไม่ถูกต้อง ให้กด "ดึงค่าตั้งต้น" ในแอป
      - E30: มีงานปรับปรุงโครงข่ายในพื้นที่ ระบบจะเชื่อมต่อให้เองเมื่องานเสร็จ

      ข้อควรระวัง: การกดปุ่ม Reset ค้างเกิน 10 วินาทีจะทำให้ชื่อและรหัส Wi-Fi กลับเป็นค่าบนสติกเกอร์ใต้เครื่อง
  question: อ้าว ลืมเลย ถ้าจ่ายแบบหลังตอนนี้ อีกนานไหมกว่ามันจะกลับมา
  reference: อินเทอร์เน็ตจะกลับมาใช้ได้ภายใน 4 ชั่วโมงหลังชำระที่เคาน์เตอร์
  answerable: true

- id: tech_support-follow_up-2
  domain: tech_support
  scenario: follow_up
  history:
    - role: user
      content: บริษัทใช้ LedgerNok แพ็กเกจ Starter อยู่ค่ะ ซื้อผู้ใช้เพิ่มได้ไหม
    - role: assistant
      content: แพ็กเกจ Starter ใช้ได้ 2 คนและซื้อเพิ่มไม่ได้ครับ
    - role: user
      content: โอเคค่ะ อีกเรื่องนึง ใบเสนอราคาที่เผลอลบไปต้องไปหาตรงไหน
    - role: assistant
      content: ดูได้ที่ ตั้งค่า > ถังขยะ ครับ
  context:
    - &ledger_faq |
      ศูนย์ช่วยเหลือโปรแกรมบัญชี LedgerNok: ผู้ใช้งานและข้อมูล

      เพิ่มผู้ใช้ได้กี่คน?
      แพ็กเกจ Starter ใช้ได้ 2 คนและซื้อเพิ่มไม่ได้ แพ็กเกจ Business ใช้ได้ 5 คน ซื้อเพิ่มได้คนละ 150 บาทต่อเดือน ทั้งนี้ ผู้สอบบัญชีที่เชิญเข้ามาด้วยสิทธิ์ "ดูอย่างเดียว" ไม่นับเป็นผู้ใช้ ส่วนแพ็กเกจ Firm สำหรับสำนักงานบัญชี ฝ่ายขายจะจัดจำนวนผู้ใช้ให้ตามขนาดทีม

      เผลอลบเอกสาร กู้คืนได้ไหม?
      ได้ครับ ไปที่ ตั้งค่า > ถังขยะ แล้วกด "กู้คืน" แพ็กเกจ Starter เก็บเอกสารในถังขยะไว้ 14 วัน แพ็กเกจ Business เก็บไว้ 60 วัน เมื่อพ้นกำหนดจะถูกลบถาวร ทีมซัพพอร์ตก็กู้ให้ไม่ได้

      ทำไมแก้ใบกำกับภาษีของเดือนก่อนไม่ได้?
      ส่วนใหญ่เป็นเพราะงวดนั้นถูกล็อกแล้ว ผู้ที่ปลดล็อกได้คือผู้มีสิทธิ์ "เจ้าของกิจการ" เท่านั้น สิทธิ์ "แอดมิน" ทำไม่ได้ โดยเข้าไปที่ บัญชี > ปิดงวด ระบบจะล็อกกลับเองใน 24 ชั่วโมง

      ถ้าไม่ต่ออายุ ข้อมูลจะหายไหม?
      ยังเข้าดูและส่งออกข้อมูลได้อีก 180 วันหลังหมดอายุ แต่สร้างเอกสารใหม่ไม่ได้ครับ
  question: ใบนั้นลบไปสามอาทิตย์แล้ว แพ็กของเรายังกู้ทันไหมคะ
  reference: ไม่ทันแล้ว แพ็กเกจ Starter เก็บเอกสารในถังขยะ 14 วัน จากนั้นจะถูกลบถาวรและทีมซัพพอร์ตก็กู้ให้ไม่ได้
  answerable: true

- id: tech_support-follow_up-3
  domain: tech_support
  scenario: follow_up
  history:
    - role: user
      content: ติดเน็ตลมบนมา 8 เดือน กำลังจะย้ายบ้าน ย้ายเน็ตตามไปเสียเงินไหมครับ
    - role: assistant
      content: มีค่าดำเนินการ 800 บาท เนื่องจากยังใช้บริการไม่ครบ 12 เดือน และต้องแจ้งล่วงหน้าอย่างน้อย 7 วันค่ะ
  context:
    - &contract |
      ข้อกำหนดการใช้บริการลมบนไฟเบอร์ หมวด 6 การย้าย การพัก และการยกเลิกบริการ

      6.1 ผู้ใช้บริการที่ประสงค์จะย้ายจุดติดตั้งต้องแจ้งล่วงหน้าไม่น้อยกว่า 7 วัน โดยมีค่าดำเนินการ 800 บาท เว้นแต่ใช้บริการมาแล้วครบ 12 เดือน จะได้รับสิทธิ์ย้ายฟรีปีละ 1 ครั้ง

      6.2 ผู้ใช้บริการขอพักบริการชั่วคราวได้ไม่เกิน 3 เดือนต่อปี โดยชำระค่ารักษาสายเดือนละ 100 บาทแทนค่าบริการรายเดือน ระยะเวลาที่พักไม่นับรวมในอายุสัญญา

      6.3 กรณียกเลิกก่อนครบสัญญา บริษัทฯ จะเรียกคืนค่าติดตั้งที่ได้ยกเว้นให้ ตามจำนวนเดือนที่เหลือของสัญญา ในอัตราเดือนละ 200 บาทสำหรับสัญญา 12 เดือน และเดือนละ 150 บาทสำหรับสัญญา 24 เดือน

      6.4 บริษัทฯ จะไม่เรียกเก็บเงินตามข้อ 6.3 หากผู้ใช้บริการย้ายไปยังที่อยู่ซึ่งโครงข่ายของบริษัทฯ ยังไปไม่ถึง และแสดงสัญญาเช่าหรือทะเบียนบ้านของที่อยู่ใหม่เป็นหลักฐาน

      6.5 ไม่ว่าจะยกเลิกด้วยเหตุใด ผู้ใช้บริการต้องคืนอุปกรณ์ที่ยืมภายใน 15 วันนับจากวันยกเลิก มิฉะนั้นต้องชำระค่าเราเตอร์ 2,200 บาท และค่า Mesh จุดละ 1,400 บาท
  question: เพิ่งเช็กมา ที่นั่นสายยังไปไม่ถึงเลยครับ งั้นถ้ายกเลิกจะโดนเก็บเงินไหม
  reference: ไม่ถูกเรียกคืนค่าติดตั้ง หากแสดงสัญญาเช่าหรือทะเบียนบ้านของที่อยู่ใหม่ แต่ต้องคืนอุปกรณ์ภายใน 15 วัน มิฉะนั้นจะมีค่าอุปกรณ์
  answerable: true

- id: tech_support-multi_passage-1
  domain: tech_support
  scenario: multi_passage
  context:
    - *packages
    - *router
    - *contract
  question: ใช้แพ็ก Family มาครบ 18 เดือนพอดี ไม่เคยพักบริการ จะยกเลิกไปใช้เจ้าอื่น คืนอุปกรณ์ครบ ต้องจ่ายเท่าไหร่
  reference: 900 บาท เพราะ Family เป็นสัญญา 24 เดือน เหลืออีก 6 เดือน คิดเดือนละ 150 บาท
  answerable: true

- id: tech_support-multi_passage-2
  domain: tech_support
  scenario: multi_passage
  context:
    - *password_email
    - |
      บันทึกทิกเก็ต HD-20418 ธารเมฆาโลจิสติกส์
      หัวข้อ: เข้าไดรฟ์กลางของฝ่ายจัดซื้อไม่ได้
      เปิดทิกเก็ต: วันศุกร์ที่ 13 มีนาคม 2569 เวลา 15.00 น.

      รายละเอียดจากผู้แจ้ง: หลังย้ายโต๊ะขึ้นมาชั้น 4 ทีมจัดซื้อ 7 คนเปิดไดรฟ์ S: ไม่ได้เลย ขึ้นข้อความว่าไม่พบเส้นทางเครือข่าย อีเมลกับอินเทอร์เน็ตยังใช้ได้ ฝ่ายอื่นในสำนักงานใหญ่ทำงานได้ตามปกติ รบกวนช่วยดูให้หน่อยค่ะ ต้องใช้ไฟล์เทียบราคาซัพพลายเออร์

      15.25 น. เจ้าหน้าที่รับเรื่องและรีโมตเข้าไปตรวจสอบ พบว่าบัญชีผู้ใช้และสิทธิ์โฟลเดอร์ถูกต้องทุกคน เซิร์ฟเวอร์ไฟล์ทำงานปกติ

      16.10 น. พบว่าพอร์ตบนสวิตช์ชั้น 4 ยังตั้งเป็นวงเครือข่ายสำหรับผู้มาติดต่อ เพราะพื้นที่นี้เคยเป็นห้องอบรม ส่งเรื่องต่อให้ทีมเน็ตเวิร์กแก้ไขแล้ว

      16.30 น. แจ้งวิธีใช้งานชั่วคราว ให้ผู้ที่ใช้โน้ตบุ๊กถอดสาย LAN แล้วต่อ Wi-Fi ชื่อ TM-Staff แทน ส่วนเครื่องตั้งโต๊ะต้องรอแก้พอร์ตก่อน

      สถานะ: รอทีมเน็ตเวิร์กดำเนินการ
    - &desk_sla |
      ระเบียบการให้บริการ IT Help Desk บริษัท ธารเมฆาโลจิสติกส์ จำกัด (ปรับปรุง มกราคม 2569)

      พนักงานแจ้งปัญหาได้ที่ helpdesk.thanmekha.example หรือโทรภายใน 7700 เวลาทำการคือวันจันทร์-ศุกร์ 08.00-17.00 น. (นับเวลาต่อเนื่อง ไม่หักพักเที่ยง) เจ้าหน้าที่จะจัดระดับความเร่งด่วนดังนี้

      | ระดับ | ลักษณะปัญหา | ตอบรับภายใน | แก้ไขภายใน |
      |---|---|---|---|
      | P1 | ระบบหลักหยุดทั้งสาขาหรือทั้งคลัง | 15 นาที | 3 ชั่วโมง |
      | P2 | กระทบตั้งแต่ 5 คนขึ้นไป | 1 ชั่วโมงทำการ | 6 ชั่วโมงทำการ |
      | P3 | กระทบ 1-4 คน | 4 ชั่วโมงทำการ | 2 วันทำการ |
      | P4 | ขอติดตั้งโปรแกรมหรือขอสิทธิ์ | 1 วันทำการ | 5 วันทำการ |

      ปัญหาที่ทำให้ออกใบส่งสินค้าหรือทำจ่ายเงินเดือนไม่ได้ ให้จัดเป็น P2 เป็นอย่างน้อย แม้มีผู้ได้รับผลกระทบเพียงคนเดียว

      เหตุระดับ P1 ให้บริการตลอด 24 ชั่วโมง และต้องโทรแจ้งเจ้าหน้าที่เวรที่ 02-000-7799 ระดับอื่นนับเวลาเฉพาะในเวลาทำการ โดยเริ่มนับเมื่อเปิดทิกเก็ต

      หากผู้แจ้งไม่ตอบกลับภายใน 3 วันทำการ ระบบจะปิดทิกเก็ตอัตโนมัติ
  question: ทิกเก็ต HD-20418 จัดเป็นระดับไหน และตามระเบียบต้องแก้ให้เสร็จภายในวันไหน กี่โมงคะ
  reference: ระดับ P2 เพราะกระทบ 7 คน ต้องแก้ภายใน 6 ชั่วโมงทำการ คือวันจันทร์ที่ 16 มีนาคม 2569 เวลา 12.00 น.
  answerable: true

- id: tech_support-multi_passage-3
  domain: tech_support
  scenario: multi_passage
  context:
    - *contract
    - *outage
    - *packages
  question: อยู่ดอยสะเก็ดค่ะ ใช้แพ็ก Home จ่ายรายเดือน เช่า Mesh เพิ่มอีก 1 จุด บิลพฤษภา 69 หักชดเชยเน็ตล่มแล้วเหลือกี่บาทคะ
  reference: 379 บาท (แพ็กเกจ 549 บาท บวก Mesh 80 บาท หักส่วนลด 250 บาท)
  answerable: true

- id: tech_support-near_miss-1
  domain: tech_support
  scenario: near_miss
  context:
    - *router
  question: แอปลมบนขึ้น E23 คืออะไร
  answerable: false

- id: tech_support-near_miss-2
  domain: tech_support
  scenario: near_miss
  context:
    - *ledger_faq
  question: สำนักงานบัญชีของเราใช้แพ็กเกจ Firm ค่ะ ขอทราบว่าเอกสารที่ลบจะอยู่ในถังขยะกี่วันคะ
  answerable: false

- id: tech_support-near_miss-3
  domain: tech_support
  scenario: near_miss
  context:
    - *password_email
  question: ผมอยู่คลัง ทำโทเคนพวงกุญแจหายครับ ขออันใหม่ต้องเสียกี่บาท
  answerable: false

- id: tech_support-follow_up_near_miss-1
  domain: tech_support
  scenario: follow_up_near_miss
  history:
    - role: user
      content: พนักงานประจำปล่อย VPN ทิ้งไว้เฉย ๆ กี่นาทีถึงจะหลุดคะ
    - role: assistant
      content: ระบบจะตัดการเชื่อมต่อเมื่อไม่มีการใช้งาน 45 นาทีค่ะ
  context:
    - *vpn_guide
  question: แล้วของน้อง ๆ คอนแทรกเตอร์ล่ะคะ ปล่อยทิ้งไว้ได้กี่นาที
  answerable: false

- id: tech_support-follow_up_near_miss-2
  domain: tech_support
  scenario: follow_up_near_miss
  history:
    - role: user
      content: ขอลงโปรแกรมเพิ่มในเครื่อง ใช้เวลากี่วันครับ
    - role: assistant
      content: คำขอติดตั้งโปรแกรมเป็นระดับ P4 จะดำเนินการให้ภายใน 5 วันทำการค่ะ
    - role: user
      content: ถ้าไอทีถามกลับมาแล้วผมไม่ได้ตอบล่ะ
    - role: assistant
      content: หากไม่ตอบกลับภายใน 3 วันทำการ ระบบจะปิดทิกเก็ตอัตโนมัติค่ะ
  context:
    - *desk_sla
  question: โดนปิดไปแล้ว ยังกดเปิดใบเดิมได้ภายในกี่วันครับ
  answerable: false

- id: tech_support-follow_up_near_miss-3
  domain: tech_support
  scenario: follow_up_near_miss
  history:
    - role: user
      content: เน็ตล่มตอนพายุ 21 เมษา บ้านที่สันทรายได้ชดเชยเท่าไหร่ จ่ายรายเดือน
    - role: assistant
      content: ได้ส่วนลด 50 บาท หักจากบิลเดือนพฤษภาคม 2569 โดยอัตโนมัติค่ะ
  context:
    - *outage
  question: ร้านเราแถวนั้นใช้สัญญาลูกค้าองค์กร ล่มเหมือนกัน อันนั้นได้กี่บาท
  answerable: false

- id: tech_support-empty_context-1
  domain: tech_support
  scenario: empty_context
  question: ชวนเพื่อนมาติดเน็ตลมบนไฟเบอร์ คนชวนได้ส่วนลดกี่บาทอะ
  answerable: false

- id: tech_support-empty_context-2
  domain: tech_support
  scenario: empty_context
  question: API ของ LedgerNok แพ็กเกจ Business จำกัดกี่ request ต่อนาทีครับ
  answerable: false

- id: tech_support-empty_context-3
  domain: tech_support
  scenario: empty_context
  question: เรียนสอบถามฝ่ายไอทีค่ะ พนักงานธารเมฆาโลจิสติกส์ต้องใช้โน้ตบุ๊กครบกี่ปีจึงจะขอเปลี่ยนเครื่องใหม่ได้คะ
  answerable: false
