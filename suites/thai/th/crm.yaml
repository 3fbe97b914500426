- id: crm-direct-1
  domain: crm
  scenario: direct
  context:
    - &club_terms |
      ข้อกำหนดการสะสมคะแนนชะลอมคลับ ของชะลอมทองมาร์ท (ปรับปรุง 1 มกราคม 2568)

      1. สมาชิกต้องแจ้งเบอร์โทรศัพท์หรือแสดงบาร์โค้ดในแอปก่อนชำระเงิน ทุกยอดซื้อ 25 บาทต่อใบเสร็จ สมาชิกระดับเขียวได้รับ 1 คะแนน ระดับเงิน 2 คะแนน และระดับทอง 3 คะแนน เศษที่ไม่ครบ 25 บาทจะถูกปัดทิ้ง

      2. ยอดซื้อที่ไม่นำมาคำนวณคะแนน ได้แก่ เครื่องดื่มแอลกอฮอล์ ยาสูบ นมผงสำหรับทารก บัตรของขวัญ และการชำระบิล

      3. สมาชิกใหม่เริ่มต้นที่ระดับเขียว และจะเลื่อนเป็นระดับเงินเมื่อมียอดซื้อสะสมในปีปฏิทินครบ 20,000 บาท หรือระดับทองเมื่อครบ 60,000 บาท

      4. คะแนนของสมาชิกระดับเขียวและระดับเงินหมดอายุวันที่ 31 มีนาคมของปีถัดจากปีที่ได้รับ คะแนนของสมาชิกระดับทองไม่หมดอายุตราบเท่าที่ยังคงสถานะ ยกเว้นคะแนนโบนัสจากแคมเปญ ซึ่งมีอายุ 90 วันนับจากวันที่ได้รับสำหรับสมาชิกทุกระดับ

      5. หากลืมแจ้งหมายเลขสมาชิก สามารถนำใบเสร็จมาขอบันทึกคะแนนย้อนหลังได้ภายใน 7 วันที่จุดบริการลูกค้า กรณีคืนสินค้า บริษัทจะหักคะแนนที่ได้รับจากสินค้านั้นออกจากบัญชีสมาชิก
  question: เป็นสมาชิกระดับทองอยู่ค่ะ แต้มโบนัสที่ได้จากแคมเปญสงกรานต์เก็บไว้ได้ตลอดเลยใช่ไหมคะ
  reference: ไม่ใช่ คะแนนโบนัสจากแคมเปญมีอายุ 90 วันนับจากวันที่ได้รับ แม้เป็นสมาชิกระดับทอง
  answerable: true

- id: crm-direct-2
  domain: crm
  scenario: direct
  context:
    - &pricing |
      แพ็กเกจและราคา Klaichid CRM

      เลือกแพ็กเกจให้พอดีกับทีมขายของคุณ ทดลองใช้ฟรี 14 วัน ไม่ต้องผูกบัตรเครดิต

      | รายการ | Starter | Growth | Scale |
      |---|---|---|---|
      | ราคาต่อผู้ใช้ต่อเดือน | 290 บาท | 590 บาท | 990 บาท |
      | จำนวนผู้ใช้ขั้นต่ำ | 1 | 3 | 10 |
      | รายชื่อลูกค้าสูงสุด | 2,000 | 25,000 | 200,000 |
      | ไปป์ไลน์การขาย | 1 | 5 | ไม่จำกัด |
      | ออกใบเสนอราคา | มี | มี | มี |
      | ขั้นตอนอนุมัติส่วนลด | ไม่มี | ไม่มี | มี |
      | เชื่อมต่อ API | ไม่มี | มี | มี |

      ราคาข้างต้นยังไม่รวมภาษีมูลค่าเพิ่ม 7% ลูกค้าที่ชำระรายปีจ่ายเพียง 10 เดือน ใช้งานได้ 12 เดือน ผู้ใช้ทุกคนในองค์กรต้องอยู่ในแพ็กเกจเดียวกัน

      บริการเสริม: อบรมการใช้งานออนไลน์ครั้งละ 3,500 บาท (3 ชั่วโมง ไม่เกิน 20 คน) และพื้นที่เก็บไฟล์เพิ่ม 50 GB เดือนละ 400 บาท

      อัปเกรดได้ทุกเมื่อโดยชำระส่วนต่างตามจำนวนวันที่เหลือ ส่วนการลดแพ็กเกจจะมีผลในรอบบิลถัดไป ขอใบเสนอราคาได้ที่ sales@klaichid.example
  question: มีรายชื่อลูกค้าราว 8,000 ราย ต้องต่อ API และต้องมีขั้นตอนให้หัวหน้าอนุมัติส่วนลด ต้องใช้แพ็กเกจไหน ซื้อขั้นต่ำกี่ยูสเซอร์ครับ
  reference: แพ็กเกจ Scale ขั้นต่ำ 10 ผู้ใช้ เพราะเป็นแพ็กเกจเดียวที่มีขั้นตอนอนุมัติส่วนลด
  answerable: true

- id: crm-direct-3
  domain: crm
  scenario: direct
  context:
    - &gold_email |
      จาก: circle@lomramphoei.example
      เรื่อง: ยินดีต้อนรับสู่ Lomramphoei Circle ระดับโกลด์

      เรียน ท่านสมาชิก

      ขอบพระคุณที่เข้าพักกับโรงแรมในเครือลมรำเพยครบ 15 คืนในปีนี้ ท่านได้เลื่อนจากระดับซิลเวอร์เป็นระดับโกลด์แล้ว โดยสถานะมีผลถึงวันที่ 31 ธันวาคม 2569

      ตั้งแต่การเข้าพักครั้งถัดไป ท่านจะได้รับอาหารเช้าฟรีสำหรับ 2 ท่าน ส่วนลดสปา 20% และสิทธิ์เช็กเอาต์ได้ถึง 15.00 น. จากเวลาปกติ 12.00 น. ยกเว้นรีสอร์ตที่เกาะสมุยและกระบี่ ซึ่งขยายให้ได้ถึง 13.30 น. ในเดือนธันวาคมถึงกุมภาพันธ์ และถึง 14.00 น. ในเดือนอื่น

      สิทธิประโยชน์ข้างต้นใช้กับห้องที่ท่านเข้าพักเอง 1 ห้อง เมื่อจองผ่านเว็บไซต์ แอป หรือศูนย์สำรองห้องพักของโรงแรม การจองผ่านเว็บไซต์ตัวแทนจะได้รับเฉพาะส่วนลดสปา และไม่นับเป็นคืนสะสม

      เราได้มอบคูปองอัปเกรดห้องพัก 2 ใบไว้ในบัญชีของท่านแล้ว แต่ละใบใช้ได้กับการเข้าพักไม่เกิน 3 คืน และเมื่อสะสมครบ 35 คืนภายในปีปฏิทิน ท่านจะได้ก้าวสู่ระดับไดมอนด์ พร้อมสิทธิ์ใช้คลับเลานจ์

      ด้วยความเคารพ
      ฝ่ายสมาชิกสัมพันธ์ โทร 02-000-3350
  question: สมาชิกโกลด์ จองรีสอร์ตที่กระบี่ผ่านแอปโรงแรมไว้กลางเดือนมกรา เลทเช็กเอาต์ได้ถึงกี่โมงคะ
  reference: ได้ถึง 13.30 น.
  answerable: true

- id: crm-english_document-1
  domain: crm
  scenario: english_document
  context:
    - &api_limits |
      Klaichid CRM developer guide: rate limits and webhooks

      API limits apply to the whole workspace, however many keys you create. Growth workspaces may send 120 requests a minute and Scale workspaces 600. A call to a batch endpoint can carry up to 100 records and counts as five requests. Once you pass the limit, the API returns HTTP 429 with a Retry-After header.

      Webhooks notify your system when a contact or deal changes. Your endpoint must answer with a 2xx status within 10 seconds. After a timeout or a 5xx response we retry three times, waiting 1 minute, 15 minutes and 2 hours. A 4xx response is not retried, except for 429, which follows the same schedule as a timeout.

      Events that could not be delivered stay in Settings > Developer > Failed Deliveries for seven days, and an admin can resend them from there. After 50 consecutive failures we pause the webhook and email the workspace owner.

      Each delivery is signed with your webhook secret. When you rotate that secret, the old one remains valid for 24 hours so that you can deploy the change without losing events.
  question: เมื่อวาน endpoint ฝั่งเราตอบ 404 ไปช่วงนึง webhook ที่หลุดไประบบจะยิงซ้ำให้เองไหมครับ ถ้าไม่ ต้องทำยังไง
  reference: ระบบไม่ส่งซ้ำให้เองเมื่อได้รับ 404 ต้องให้แอดมินกดส่งใหม่ที่ Settings > Developer > Failed Deliveries ซึ่งเก็บรายการไว้ 7 วัน
  answerable: true

- id: crm-english_document-2
  domain: crm
  scenario: english_document
  context:
    - &award_nights |
      Lomramphoei Circle: spending your points on free nights

      | Property | Sunday to Thursday night | Friday or Saturday night |
      |---|---|---|
      | Bangkok Riverside | 9,000 points | 11,000 points |
      | Chiang Mai Old Town | 7,000 points | 9,500 points |
      | Krabi Resort | 12,000 points | 16,000 points |
      | Koh Samui Resort | 15,000 points | 20,000 points |

      Rates are for a Deluxe room for two adults and include tax and service charge. Award nights are not available from 29 December to 2 January or from 12 to 15 April. When you redeem five consecutive nights, we refund the points for the cheapest one after check-out.

      Plans change, and we understand. Cancel at least seven days before arrival and all your points are returned. Cancel two to six days before arrival and we keep the points for the first night. Later cancellations and no-shows forfeit the entire booking. Diamond members may cancel without penalty until 18:00 on the day before arrival.

      A little short? You can buy up to 10,000 points a year, in blocks of 1,000, at 350 baht a block. Purchased points cannot be exchanged back for cash.
  question: ผมเป็นสมาชิกโกลด์ แลกแต้มพักที่เชียงใหม่คืนวันพฤหัสกับคืนวันศุกร์ไว้ ถ้ายกเลิกก่อนเข้าพัก 4 วัน จะได้แต้มคืนเท่าไรครับ
  reference: ได้คืน 9,500 คะแนน โดยถูกหักคะแนนของคืนแรก (คืนวันพฤหัสบดี) 7,000 คะแนน
  answerable: true

- id: crm-english_document-3
  domain: crm
  scenario: english_document
  context:
    - |
      Klaichid CRM data retention policy

      Deleted records. Contacts, companies and deals that a user deletes stay in the Recycle Bin for 45 days. During that time the record's owner or an admin can restore them, along with their notes and attachments.

      Erasure requests. When an individual asks you to erase their personal data, an admin should use Privacy Erase on the contact's page. This bypasses the Recycle Bin and cannot be reversed, even by our support team. Related deals keep their value for reporting, but the person's name and contact details are removed. Copies in our encrypted backups are overwritten within 35 days.

      Ending a subscription. A paid workspace becomes read-only for 60 days after its last billing period ends. Admins can still sign in and export everything as CSV. It is then locked for a further 30 days, during which support can produce an export for a fee of 2,500 baht. After that, the data is permanently destroyed. Trial workspaces are destroyed 21 days after the trial ends, with no locked period.

      Questions about this policy may be sent to privacy@klaichid.example.
  question: บริษัทเลิกใช้แพ็กเกจรายเดือนไปแล้ว รอบบิลสุดท้ายสิ้นสุดเมื่อ 75 วันก่อน ตอนนี้ยังขอข้อมูลลูกค้าออกมาได้หรือไม่ และมีค่าใช้จ่ายไหมคะ
  reference: ยังขอได้ แต่ต้องให้ฝ่ายซัพพอร์ตส่งออกข้อมูลให้ มีค่าบริการ 2,500 บาท เพราะพ้น 60 วันแรกและอยู่ในช่วงล็อก 30 วันก่อนลบถาวร
  answerable: true

- id: crm-follow_up-1
  domain: crm
  scenario: follow_up
  history:
    - role: user
      content: หนูเป็นสมาชิกชะลอมคลับระดับเงิน โอนแต้มให้แม่ได้ไหมคะ
    - role: assistant
      content: โอนได้ค่ะ หากคุณแม่เป็นสมาชิกและยืนยันตัวตนในแอปแล้ว โดยโอนขั้นต่ำครั้งละ 200 คะแนน
  context:
    - &club_faq |
      ชะลอมคลับ ถามมา-ตอบไป เรื่องการใช้คะแนน

      ใช้คะแนนแทนเงินสดได้ไหม?
      ได้เลย ทุก 100 คะแนนแลกส่วนลดได้ 10 บาท บอกพนักงานที่แคชเชียร์ก่อนจ่ายเงิน ใช้ได้สูงสุด 5,000 คะแนนต่อใบเสร็จ ถ้าแลกเกิน 1,000 คะแนน เราจะขอรหัส OTP เพื่อยืนยันว่าเป็นคุณจริง ๆ

      โอนคะแนนให้คนอื่นได้หรือเปล่า?
      ได้ ถ้าผู้รับเป็นสมาชิกและยืนยันตัวตนในแอปแล้ว โอนขั้นต่ำครั้งละ 200 คะแนน สมาชิกระดับเขียวโอนได้ปีละไม่เกิน 2,000 คะแนน ระดับเงิน 6,000 คะแนน และระดับทอง 20,000 คะแนน ระดับทองโอนฟรี ส่วนระดับอื่นมีค่าโอนครั้งละ 30 คะแนน หักจากผู้โอน คะแนนที่โอนไปยังใช้วันหมดอายุเดิม

      เปลี่ยนเบอร์มือถือแล้วคะแนนจะหายไหม?
      ไม่หาย ถ้าเบอร์เดิมยังรับ SMS ได้ เปลี่ยนเองในแอปที่เมนู "บัญชีของฉัน" ได้ทันที แต่ถ้าเบอร์เดิมใช้ไม่ได้แล้ว ให้นำบัตรประชาชนไปที่จุดบริการลูกค้าสาขาใดก็ได้ หลังเปลี่ยนเบอร์จะแลกหรือโอนคะแนนไม่ได้ 24 ชั่วโมง

      กดแลกคูปองผิด ขอคะแนนคืนได้ไหม?
      ยกเลิกในแอปได้ภายใน 15 นาที หากยังไม่ได้ใช้คูปองนั้น
  question: แล้วปีนึงได้มากสุดเท่าไหร่ โดนหักอะไรไหมคะ
  reference: ระดับเงินโอนได้ปีละไม่เกิน 6,000 คะแนน และผู้โอนถูกหักค่าโอนครั้งละ 30 คะแนน
  answerable: true

- id: crm-follow_up-2
  domain: crm
  scenario: follow_up
  history:
    - role: user
      content: จะอิมพอร์ตรายชื่อลูกค้าเข้า Klaichid ถ้าซ้ำกับที่มีอยู่ ระบบจัดการยังไงครับ
    - role: assistant
      content: เลือกได้ 3 แบบค่ะ แบบแรกคือข้ามรายการซ้ำ แบบที่สองคือเติมเฉพาะช่องว่าง และแบบที่สามคือเขียนทับ
    - role: user
      content: เมื่อเช้าผมกดแบบที่สามไป เพิ่งเห็นว่าใช้ไฟล์ผิด
    - role: assistant
      content: รับทราบค่ะ ต้องการให้ช่วยเรื่องใดต่อคะ
  context:
    - &import_manual |
      ศูนย์ช่วยเหลือ Klaichid CRM: นำเข้ารายชื่อลูกค้า

      ไปที่ รายชื่อ > นำเข้า แล้วเลือกไฟล์ CSV หรือ XLSX ขนาดไม่เกิน 20 MB และไม่เกิน 10,000 แถวต่อครั้ง แถวแรกต้องเป็นชื่อคอลัมน์ ไฟล์ CSV ควรบันทึกเป็น UTF-8 มิฉะนั้นภาษาไทยอาจอ่านไม่ออก ทุกแถวต้องมีชื่อลูกค้า และมีเบอร์โทรหรืออีเมลอย่างน้อยหนึ่งอย่าง

      ระบบตรวจรายการซ้ำจากเบอร์โทรก่อน แล้วจึงตรวจจากอีเมล เมื่อพบรายการซ้ำ คุณเลือกวิธีจัดการได้ดังนี้
      - ข้ามรายการซ้ำ: เก็บข้อมูลเดิมไว้ทั้งหมด (ค่าเริ่มต้น)
      - เติมเฉพาะช่องว่าง: เพิ่มข้อมูลจากไฟล์ลงในช่องที่ยังไม่มีค่า
      - เขียนทับ: แทนที่ข้อมูลเดิมด้วยข้อมูลในไฟล์

      นำเข้าผิดทำอย่างไร
      การนำเข้าแบบข้ามรายการซ้ำและแบบเติมเฉพาะช่องว่าง กด "ย้อนกลับ" ในหน้าประวัติการนำเข้าได้ภายใน 72 ชั่วโมง ส่วนแบบเขียนทับย้อนกลับเองไม่ได้ ต้องให้แอดมินขององค์กรแจ้ง support@klaichid.example ภายใน 7 วัน เพื่อกู้จากข้อมูลสำรองของคืนก่อนหน้า

      เมื่อนำเข้าเสร็จ ระบบจะส่งอีเมลสรุปผล พร้อมไฟล์ของแถวที่ไม่ผ่านและสาเหตุ
  question: อยากได้ข้อมูลเดิมกลับมา ต้องทำไงครับ
  reference: การนำเข้าแบบเขียนทับย้อนกลับเองไม่ได้ ต้องให้แอดมินขององค์กรแจ้ง support@klaichid.example ภายใน 7 วัน เพื่อกู้จากข้อมูลสำรองของคืนก่อนหน้า
  answerable: true

- id: crm-follow_up-3
  domain: crm
  scenario: follow_up
  history:
    - role: user
      content: บัตรลมรำเพยไดน์นิ่งแบบ Signature ปีละเท่าไรคะ
    - role: assistant
      content: ปีละ 8,900 บาทค่ะ
  context:
    - &dining |
      ลมรำเพยไดน์นิ่ง บัตรสมาชิกสำหรับคนรักมื้อพิเศษ

      อิ่มอร่อยได้ทั้งปีที่ห้องอาหารของโรงแรมในเครือลมรำเพย เลือกได้ 2 แบบ

      บัตร Classic ปีละ 4,500 บาท รับส่วนลดค่าอาหาร 25% เมื่อมาไม่เกิน 4 ท่าน และ 15% เมื่อมา 5-10 ท่าน พร้อมเค้กวันเกิด 1 ปอนด์

      บัตร Signature ปีละ 8,900 บาท รับส่วนลดค่าอาหาร 40% เมื่อมาไม่เกิน 4 ท่าน และ 25% เมื่อมา 5-10 ท่าน พร้อมเค้กวันเกิด 2 ปอนด์ และบัตรรับประทานบุฟเฟต์มื้อค่ำ 2 ใบ

      ในวันวาเลนไทน์ วันแม่ และวันที่ 31 ธันวาคม ส่วนลดค่าอาหารจะเป็น 10% สำหรับบัตร Classic และ 15% สำหรับบัตร Signature ไม่ว่าจะมากี่ท่าน ส่วนลดไม่ครอบคลุมเครื่องดื่ม รูมเซอร์วิส และงานจัดเลี้ยง ในการรับส่วนลด ผู้ถือบัตรต้องร่วมโต๊ะและแสดงบัตรก่อนเช็กบิล

      บัตรมีอายุ 12 เดือนนับจากวันสมัคร ต่ออายุก่อนบัตรหมดอายุรับส่วนลดค่าสมาชิก 10% กรุณาสำรองโต๊ะหรือสั่งเค้กล่วงหน้าอย่างน้อย 3 วัน ที่โทร 02-000-3377
  question: ถ้าใช้ใบนี้พาที่บ้านไปทานวันแม่ 6 คน ได้ลดกี่เปอร์เซ็นต์คะ
  reference: ลดค่าอาหาร 15% ซึ่งเป็นอัตราของบัตร Signature ในวันแม่
  answerable: true

- id: crm-multi_passage-1
  domain: crm
  scenario: multi_passage
  context:
    - *club_faq
    - *club_terms
    - &wednesday |
      ประกาศถึงสมาชิกชะลอมคลับ: "พุธนี้มีคูณ" กลับมาแล้ว

      ทุกวันพุธ ตั้งแต่ 2 กรกฎาคม ถึง 24 กันยายน 2568 ช้อปที่ชะลอมทองมาร์ททุกสาขา รับคะแนนรวมเป็น 3 เท่าของคะแนนปกติตามระดับสมาชิกของคุณ เมื่อมียอดซื้อสินค้าที่ร่วมสะสมคะแนนตั้งแต่ 800 บาทขึ้นไปต่อใบเสร็จ เพียงกดรับสิทธิ์ในแอปครั้งเดียวก็ใช้ได้ตลอดแคมเปญ

      คะแนนปกติเข้าบัญชีทันที ส่วนที่เพิ่มขึ้นเป็นคะแนนโบนัสซึ่งจะเข้าภายในวันศุกร์ของสัปดาห์เดียวกัน จำกัดคะแนนโบนัสไม่เกิน 600 คะแนนต่อสมาชิกต่อวัน และไม่สามารถรวมใบเสร็จเพื่อให้ถึงยอดขั้นต่ำได้

      พิเศษสำหรับสายรักษ์โลก นำถุงผ้ามาเองในวันพุธ รับคูปองส่วนลดผักผลไม้ 20 บาทสำหรับการซื้อครั้งถัดไป คูปองมีอายุ 14 วัน จำกัดสัปดาห์ละ 1 ใบต่อสมาชิก

      การสั่งซื้อแบบยกลังในราคาขายส่งไม่ร่วมแคมเปญนี้ สอบถามเพิ่มเติมได้ที่จุดบริการลูกค้า หรือโทร 02-000-4480 ทุกวัน เวลา 08.00-20.00 น.
  question: สมาชิกระดับเงิน กดรับสิทธิ์พุธนี้มีคูณแล้ว วันพุธที่ 9 ก.ค. 68 ซื้อของที่สาขาบิลเดียว 1,500 บาท ในนั้นเป็นนมผงทารก 500 ที่เหลือเป็นของสด จะได้แต้มรวมกี่แต้มคะ
  reference: 240 คะแนน (ไม่นับนมผง เหลือยอด 1,000 บาท ได้คะแนนปกติ 80 คะแนน คูณ 3)
  answerable: true

- id: crm-multi_passage-2
  domain: crm
  scenario: multi_passage
  context:
    - *pricing
    - *import_manual
    - &referral |
      โครงการ "เพื่อนชวนเพื่อน" ของ Klaichid CRM ประจำปี 2568

      ลูกค้าของเราจำนวนมากรู้จัก Klaichid จากคำบอกต่อ ปีนี้เราจึงขอขอบคุณทั้งคนชวนและคนถูกชวน เพียงคัดลอกรหัสแนะนำจากหน้า ตั้งค่า > การเรียกเก็บเงิน แล้วส่งให้ธุรกิจที่ยังไม่เคยใช้แพ็กเกจแบบชำระเงินของเรา

      ลูกค้าใหม่ที่กรอกรหัสและชำระรายปี รับส่วนลดในใบแจ้งหนี้ใบแรก 500 บาทสำหรับแพ็กเกจ Starter 3,000 บาทสำหรับ Growth หรือ 8,000 บาทสำหรับ Scale โดยหักจากราคารายปีก่อนคำนวณภาษีมูลค่าเพิ่ม หากชำระรายเดือนจะได้รับสิทธิ์อบรมออนไลน์ฟรี 1 ครั้งแทนส่วนลด

      ผู้แนะนำรับเครดิต 1,500 บาทต่อลูกค้าใหม่หนึ่งราย หลังจากลูกค้ารายนั้นใช้งานแบบชำระเงินครบ 60 วัน สูงสุด 10 รายต่อปี เครดิตใช้หักค่าบริการรอบถัดไปได้ แต่แลกเป็นเงินสดไม่ได้

      ต้องกรอกรหัสก่อนชำระเงินครั้งแรก และไม่สามารถใช้แนะนำบริษัทในเครือเดียวกัน โครงการสิ้นสุดวันที่ 31 ธันวาคม 2568
  question: เราเป็นลูกค้าใหม่ จะซื้อ Growth 6 ยูสเซอร์ จ่ายรายปี และมีรหัสแนะนำจากบริษัทเพื่อน ปีแรกต้องจ่ายเท่าไรก่อน VAT ครับ
  reference: 32,400 บาท (590 บาท x 6 ผู้ใช้ x 10 เดือน เท่ากับ 35,400 บาท หักส่วนลด 3,000 บาท)
  answerable: true

- id: crm-multi_passage-3
  domain: crm
  scenario: multi_passage
  context:
    - *dining
    - *award_nights
  question: มีแต้ม Lomramphoei Circle อยู่ 28,000 อยากแลกห้องที่กระบี่คืนวันศุกร์กับคืนวันเสาร์ ปีนี้ยังไม่เคยซื้อแต้มเลย ต้องซื้อเพิ่มเป็นเงินกี่บาทคะ
  reference: 1,400 บาท (ต้องใช้ 32,000 คะแนน ขาด 4,000 คะแนน ราคา 350 บาทต่อ 1,000 คะแนน)
  answerable: true

- id: crm-near_miss-1
  domain: crm
  scenario: near_miss
  context:
    - *gold_email
  question: ถ้าขึ้นเป็นระดับไดมอนด์แล้ว ส่วนลดสปาได้กี่เปอร์เซ็นต์ครับ
  answerable: false

- id: crm-near_miss-2
  domain: crm
  scenario: near_miss
  context:
    - *pricing
  question: ขอทราบค่าอบรมการใช้งานต่อครั้ง กรณีให้วิทยากรของ Klaichid มาสอนที่ออฟฟิศในกรุงเทพฯ ผู้เข้าอบรม 15 คนค่ะ
  answerable: false

- id: crm-near_miss-3
  domain: crm
  scenario: near_miss
  context:
    - *import_manual
  question: export รายชื่อลูกค้าออกจาก Klaichid ได้ครั้งละสูงสุดกี่แถว
  answerable: false

- id: crm-follow_up_near_miss-1
  domain: crm
  scenario: follow_up_near_miss
  history:
    - role: user
      content: ถ้า rotate webhook secret ของ Klaichid ตัวเก่ายังใช้ได้อีกนานแค่ไหนครับ
    - role: assistant
      content: secret ตัวเก่ายังใช้ได้อีก 24 ชั่วโมงค่ะ
  context:
    - *api_limits
  question: แล้วถ้าเป็น API key ล่ะครับ
  answerable: false

- id: crm-follow_up_near_miss-2
  domain: crm
  scenario: follow_up_near_miss
  history:
    - role: user
      content: บัตรลมรำเพยไดน์นิ่งแบบ Signature ได้อะไรนอกจากส่วนลดบ้างคะ
    - role: assistant
      content: ได้เค้กวันเกิด 2 ปอนด์ และบัตรรับประทานบุฟเฟต์มื้อค่ำ 2 ใบค่ะ
  context:
    - *dining
  question: สองใบนั้นเอาไปให้เพื่อนใช้ โดยที่เราไม่ได้ไปด้วยได้ไหมคะ
  answerable: false

- id: crm-follow_up_near_miss-3
  domain: crm
  scenario: follow_up_near_miss
  history:
    - role: user
      content: วันพุธเอาถุงผ้าไปเองที่ชะลอมทองมาร์ท ได้อะไรนะ
    - role: assistant
      content: ช่วงแคมเปญพุธนี้มีคูณ จะได้คูปองส่วนลดผักผลไม้ 20 บาทสำหรับการซื้อครั้งถัดไปค่ะ
    - role: user
      content: เก็บได้กี่วัน
    - role: assistant
      content: คูปองมีอายุ 14 วันค่ะ
  context:
    - *wednesday
  question: ตอนเอาไปใช้ต้องซื้อขั้นต่ำกี่บาทอะ
  answerable: false

- id: crm-empty_context-1
  domain: crm
  scenario: empty_context
  question: เดือนเกิดสมาชิกชะลอมคลับได้คูปองกี่บาทคะ
  answerable: false

- id: crm-empty_context-2
  domain: crm
  scenario: empty_context
  question: Klaichid CRM รับประกัน uptime ตาม SLA ไว้ที่กี่เปอร์เซ็นต์ และชดเชยอย่างไรหากทำไม่ได้ครับ
  answerable: false

- id: crm-empty_context-3
  domain: crm
  scenario: empty_context
  question: แต้ม Lomramphoei Circle โอนไปเป็นไมล์สายการบินไหนได้บ้าง เรตเท่าไหร่
  answerable: false
