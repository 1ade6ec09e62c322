/**
 * For each language, very common function words and ordinary nouns, separated by spaces. The samples are
 * model-written.
 */
export const LANGUAGE_SAMPLES = {
  ar: ['في من على إلى أن عن مع هذا التي الذي هو لا ما', 'بيت ماء يوم سنة عام رجل مدينة كتاب دولار حكومة شركة وقت'],
  bg: ['и в на не да се от за с че е са това', 'къща вода ден година човек град книга време работа живот дете свят'],
  da: [
    'og i at det en den til er som på de med af ikke',
    'hus vand dag år menneske by bog tid arbejde liv barn verden',
  ],
  de: [
    'der die das und in zu den von nicht mit ist ein für',
    'haus wasser tag jahr mensch stadt buch zeit arbeit leben kind welt',
  ],
  el: [
    'και το να η της του την από είναι με για που δεν αυτός όπως',
    'σπίτι νερό ημέρα χρόνος άνθρωπος πόλη βιβλίο τιμή δουλειά ζωή παιδί κόσμος',
  ],
  en: [
    'the of and to a in is that it for was not she will',
    'house water day year man city book time work life child world computer system',
  ],
  es: [
    'de la que el en y a los se del las un por con no es',
    'casa agua día año hombre ciudad libro tiempo trabajo vida niño mundo',
  ],
  fi: [
    'ja on ei se että oli hän mutta ovat kun tai joka',
    'talo vesi päivä vuosi ihminen kaupunki kirja aika työ elämä lapsi maailma',
  ],
  fr: [
    'de la le et les des en un du une que est pour à dans il',
    'maison eau jour année homme ville livre temps travail vie enfant monde état',
  ],
  ga: ['an na agus ar go le i a is ag sé ní', 'teach uisce lá bliain fear cathair leabhar am obair saol páiste domhan'],
  hi: ['के में की है और से का को पर ने यह हैं', 'घर पानी दिन साल आदमी शहर किताब समय काम जीवन बच्चा दुनिया'],
  hu: ['a az és hogy nem is egy meg de van volt csak', 'ház víz nap év ember város könyv idő munka élet gyerek világ'],
  hy: [
    'և է որ են էր այս այդ ու հետ համար նա մեջ',
    'տուն ջուր օր տարի մարդ քաղաք գիրք ժամանակ աշխատանք կյանք երեխա աշխարհ',
  ],
  id: [
    'yang dan di ini itu dengan untuk dari tidak ke pada adalah',
    'rumah air hari tahun orang kota buku waktu kerja hidup anak dunia',
  ],
  it: [
    'di e il la che in a per un è del non con una',
    'casa acqua giorno anno uomo città libro tempo lavoro vita bambino mondo',
  ],
  ja: ['の に は を た が で て と も です から', '家 水 日 年 人 都市 本 時間 仕事 生活 子供 世界'],
  ne: ['र छ को मा पनि यो हो भने छन् लागि त्यो तर', 'घर पानी दिन वर्ष मानिस शहर किताब समय काम जीवन बच्चा संसार'],
  nl: [
    'de het een en van in is dat op te niet met voor',
    'huis water dag jaar mens stad boek tijd werk leven kind wereld',
  ],
  no: ['og i det er på som en til av for at ikke med', 'hus vann dag år menneske by bok tid arbeid liv barn verden'],
  pt: [
    'de a o que e do da em um para é com não uma os',
    'casa água dia ano homem cidade livro tempo trabalho vida criança mundo',
  ],
  ro: ['și de în a la cu pe că nu este un o din', 'casă apă zi an om oraș carte timp muncă viață copil lume'],
  ru: ['и в не на я что с он а как это по из', 'дом вода день год человек город книга время работа жизнь ребёнок мир'],
  sa: ['च न इति अपि एव वा तु हि सः तत् अहम् इव', 'गृहम् जलम् दिनम् वर्षम् नरः नगरम् पुस्तकम् कालः कर्म जीवनम् बालः लोकः'],
  sv: [
    'och i att det som en på är av för med till inte',
    'hus vatten dag år människa stad bok tid arbete liv barn värld',
  ],
  ta: [
    'ஒரு மற்றும் இந்த அந்த என்று இது அது என உள்ள அவர் அல்லது ஆனால்',
    'வீடு தண்ணீர் நாள் ஆண்டு மனிதன் நகரம் புத்தகம் நேரம் வேலை வாழ்க்கை குழந்தை உலகம்',
  ],
  zh: ['的 了 是 在 和 我 他 这 也 就 我们 但是', '房子 水 天 年 人 城市 书 时间 工作 生活 孩子 世界'],
};
