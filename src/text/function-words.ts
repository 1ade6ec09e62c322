const GREEK = `
  ο η το οι τα του της των τον την τη τους τις ένας μία μια ένα ενός μιας έναν και κι ή είτε ούτε αλλά όμως ενώ αν εάν
  αφού όταν ότι πως που πού πώς γιατί επειδή ώστε όπως όπου καθώς λοιπόν δηλαδή να θα ας δεν δε μη μην όχι ναι σε στο στη
  στην στον στα στις στους στου στης στων από για με προς κατά μετά παρά χωρίς ως σαν μέχρι έως αντί επί υπό μεταξύ πριν
  μέσα πάνω κάτω εγώ εσύ εμείς εσείς μου σου μας σας αυτός αυτή αυτό αυτοί αυτές αυτά αυτού αυτής αυτών αυτόν αυτήν αυτούς
  εκείνος εκείνη εκείνο εκείνοι εκείνες εκείνα οποίος οποία οποίο οποίοι οποίες οποίου οποίας οποίων οποίους ποιος ποια ποιο
  ποιοι ποιες τι κάτι κάθε κάποιος κάποια κάποιο όλος όλη όλο όλοι όλες όλα άλλος άλλη άλλο άλλοι άλλες άλλα είμαι είσαι
  είναι είμαστε είστε ήμουν ήταν έχω έχεις έχει έχουμε έχετε έχουν είχα είχε είχαν εδώ εκεί τώρα τότε πολύ πιο μόνο ακόμα
  ακόμη ήδη επίσης έτσι όσο τόσο ίσως`;

/**
 * Articles, pronouns, adpositions, conjunctions, particles and auxiliary verbs, by ISO 639-1 code, separated by white
 * space. The lists are model-written.
 */
export const FUNCTION_WORDS: Record<string, string> = {
  // Additions to the lists of @orama/stopwords.
  en: 'a',
  id: 'untuk',
  pt: 'é ser ter',
  ta: 'ஆனால்',

  // Complete lists, for languages whose lists on npm contain content words or lack frequent function words.
  ar: `
    في فى من على إلى الى عن مع حتى منذ عند لدى بين بعد قبل تحت فوق خلال حول ضد دون نحو عبر و ف ب ل أو او أم ثم بل لكن ولكن
    أن ان إن أنه انه إنه أنها انها إنها بأن لأن كي لكي إذا اذا إذ لو كما حيث بينما عندما أما إما إلا الا لا لم لن ما ليس
    ليست غير قد لقد سوف هل يا أنا انا نحن أنت انت أنتم هو هي هما هم هن هذا هذه هذان هؤلاء ذلك تلك أولئك هنا هناك الذي الذى
    التي التى الذين اللذان اللتان اللاتي ماذا لماذا متى أين كيف كم أي اي كل بعض جميع أيضا أيضاً ايضا فقط جدا جداً كذلك مثل كان
    كانت كانوا يكون تكون له لها لهم لنا لي لك به بها بهم فيه فيها فيهم منه منها منهم عليه عليها عليهم عنه عنها إليه إليها معه
    معها بما مما فيما وفي ومن وعلى ومع وهو وهي وهذا وهذه وقد ولا ولم وما وأن وكان وكانت والتي والذي فإن فقد`,
  bg: `
    и или а но ала обаче че да ако като защото докато когато където както затова нито дали ли не ще нека в във на от за с със
    до по при към без през след пред преди над под между сред около срещу чрез върху според освен заради из у аз ти той тя то
    ние вие те ме те го я ни ви ги ми му ѝ й им мен мене теб тебе него нея нас вас тях се си себе мой моя мое мои твой твоя
    негов негова негово негови неин нейна нейно нейни наш наша наше наши ваш ваша ваше ваши техен тяхна тяхно техни свой своя
    свое свои своята своите този тази това тези онзи онази онова онези такъв такава такова такива кой коя кое кои който която
    което които какъв каква какво какви как кога къде защо колко всеки всяка всяко всички всичко някой някои нещо никой нищо
    съм е сме сте са бях бе беше бяхме бяхте бяха бил била било били бъде бъдат би бих биха има няма тук там сега тогава така
    толкова вече още само също дори много най пак все`,
  // Greek in capitals has no accents, so each word is also listed without them.
  el: `${GREEK} ${GREEK.normalize('NFD').replaceAll('\u0301', '')}`,
  es: `
    el la los las lo un una unos unas al del a ante con contra de desde durante en entre hacia hasta mediante para por según
    sin sobre tras y e o u ni pero sino aunque porque pues que si como cuando donde mientras yo tú él ella ello nosotros
    nosotras vosotros vosotras ellos ellas usted ustedes me te se nos os le les mí ti sí mi mis tu tus su sus mío mía tuyo tuya
    suyo suya nuestro nuestra nuestros nuestras vuestro vuestra vuestros vuestras este esta esto estos estas ese esa eso esos
    esas aquel aquella aquello aquellos aquellas qué quien quién quienes cual cuál cuales cuyo cuya cómo cuándo dónde cuanto
    cuánto algo alguien algún alguno alguna algunos algunas nada nadie ningún ninguno ninguna cada todo toda todos todas otro
    otra otros otras mismo misma mucho mucha muchos muchas poco tanto uno no ya muy más menos tan también tampoco así aquí allí
    ahí antes después aún ser soy eres es somos sois son era eras éramos eran fui fue fuimos fueron sea sean será serán sería
    serían fuera sido siendo estar estoy estás está estamos estáis están estaba estaban estuvo esté haber he has ha hemos habéis
    han hay había habían hubo habrá habría haya hayan hubiera tener tengo tienes tiene tenemos tienen tenía`,
  hi: `
    का के की को में से पर ने तक लिए लिये द्वारा साथ बाद पहले बिना बीच ऊपर नीचे अंदर और या तथा एवं व लेकिन मगर परंतु किंतु कि क्योंकि
    अगर यदि तो इसलिए जबकि बल्कि भी ही न ना नहीं मत मैं मुझे मेरा मेरी मेरे मैंने हम हमें हमारा हमारी हमारे हमने तू तुम तुम्हें तुम्हारा आप
    आपका आपकी आपके आपको यह ये वह वे वो यही वही इस इसे इसी इसका इसकी इसके इसको इसमें इससे इसने उस उसे उसी उसका उसकी उसके उसको उसमें
    उससे उसने इन इन्हें इनका इनकी इनके उन उन्हें उनका उनकी उनके उनको उन्होंने अपना अपनी अपने जो जिस जिसे जिसका जिसकी जिसके जिसमें जिन
    कौन किस क्या क्यों कब कहाँ कहां कैसे कोई किसी कुछ सब सभी कई हर एक ऐसा ऐसी ऐसे जैसा जैसे यहाँ यहां वहाँ वहां जहाँ जहां अब अभी जब तब फिर
    बहुत सबसे है हैं हूँ हूं हो था थी थे थीं होगा होगी होंगे होता होती होते होना होने हुआ हुई हुए रहा रही रहे गया गई गयी गए गये जा जाता जाती जाते
    कर करना करने करता करती करते किया किए सकता सकती सकते वाला वाली वाले आदि`,
  hu: `
    a az egy és s vagy de hogy ha mert mint mintha is sem se nem ne pedig hanem azonban tehát illetve valamint vagyis hiszen
    bár míg amíg mivel akár sőt én te ő mi ti ők ön engem téged őt minket őket nekem neked neki nekünk nekik vele velük benne
    róla tőle hozzá rá maga magát ez ezt azt ezek azok ezeket azokat ennek annak ebben abban ebből abból erre arra erről arról
    ezzel azzal ezért azért ehhez ahhoz ezen azon e ilyen olyan aki akik akit ami amit amik amely amelyek amelyet amelynek
    amelyben amikor ahol ahogy mely melyek ki kik mit milyen melyik hol mikor miért hogyan minden mindenki mind valami valaki
    semmi senki néhány más másik sok több van vannak vagyok vagyunk vagytok volt voltak voltam volna lesz lesznek lenne legyen
    lenni lett nincs nincsenek fog kell lehet meg el be fel le át össze vissza alatt felett fölött között előtt mögött mellett
    után által szerint miatt nélkül ellen felé helyett iránt óta keresztül számára itt ott most akkor így úgy már még csak majd
    nagyon igen mindig soha`,
  ne: `
    र वा तथा अनि तर कि यदि भने किनभने किनकि त्यसैले तापनि अथवा पनि नै त नि न चाहिँ को का की मा ले लाई बाट देखि सम्म सँग सँगै लागि
    द्वारा भन्दा तिर माथि तल भित्र बाहिर बीच पछि अघि अगाडि बारे अनुसार प्रति बाहेक म मलाई मेरो मैले हामी हामीलाई हाम्रो हामीले तिमी
    तिम्रो तपाईं तपाईंको ऊ उ उस उसको उसले उसलाई उनी उनको उनका उनले उनलाई उनीहरू उहाँ तिनी तिनीहरू यो त्यो यी ती यस यसको यसले यसमा
    यसलाई त्यस त्यसको त्यसले त्यसमा सो उक्त आफू आफ्नो आफ्ना आफैं जो जुन जे जसको जसले जसमा के कुन किन कसरी कहाँ कहिले कति कुनै केही कोही
    सबै हरेक अरू अर्को अन्य एक एउटा यस्तो त्यस्तो जस्तो जस्तै यसरी यहाँ त्यहाँ जहाँ अब अहिले जब तब फेरि अझै धेरै मात्र छ छन् छु छौं छौँ छैन
    छैनन् हो हुन् हुँ होइन थियो थिए थिइन् थिएन हुन हुने हुन्छ हुनेछ भयो भए भएको भएका भई रहेको रहेका गर्न गर्ने गरेको गरेका गरी गरे गरेर गर्दै
    भन्ने आदि`,
  // Includes the spellings with a cedilla, which older encodings use for ș and ț.
  ro: `
    un o unui unei niște nişte al a ai ale cel cea cei cele și şi si sau ori dar iar însă ci că să dacă deși deşi deci fiindcă
    deoarece nici ca decât de la în in pe cu din pentru prin spre despre după până fără sub peste între într dintre dintr
    printre către lângă asupra eu tu el ea noi voi ei ele mă te se ne vă îl îi le îmi îți îţi își îşi mi ți ţi i l s m n v
    mine tine sine lui lor meu mea mei mele tău ta tăi tale său sa săi sale nostru noastră noștri noştri noastre vostru voastră
    acest acesta această aceasta acești aceşti aceștia aceştia aceste acestea acestui acestei acestor acel acela acea aceea
    acei acele asta ăsta care ce cine cui cum când unde cât ceva cineva nimic nimeni fiecare orice tot toată toți toţi toate alt
    altă alte alți alţi unul una unii unele nu da mai foarte doar numai chiar încă deja așa aşa aici acolo acum atunci apoi fi
    fie fiind fost sunt ești eşti este e suntem sunteți sunteţi era erau am are avem aveți aveţi ați aţi au avea avut aș aş ar
    va vom vor`,
  ru: `
    и а но или да либо ни что чтобы чтоб если как когда пока хотя потому поэтому чем то тоже также однако не нет бы б же ж ли
    вот ведь даже лишь только уже уж ещё еще ну в во на с со к ко по из у о об обо от до за для без при про над под перед между
    через после около среди кроме я меня мне мной ты тебя тебе тобой он его него ему нему им ним нём нем она её ее неё нее ей ней
    оно мы нас нам нами вы вас вам вами они их них ими ними себя себе собой мой моя моё мое мои твой твоя твои наш наша наше наши
    ваш ваша ваше ваши свой своя своё свое свои своей своего своих свою этот эта это эти этого этой этому этом этим этих эту тот
    та те того той тому том тем тех ту такой такая такое такие весь вся всё все всего всей всем всех всю сам сама само сами кто
    кого кому чего чему чём какой какая какое какие который которая которое которые которого которой котором которых которую где
    куда почему зачем каждый другой другие никто ничего нибудь быть есть был была было были буду будет будем будут здесь тут там
    так тогда теперь сейчас потом очень более всегда никогда можно надо`,
  sa: `
    च वा न मा तु हि अपि एव इव इति अथ अथवा उत खलु किल वै स्म ननु चेत् यदि तर्हि किन्तु परन्तु अतः यतः ततः कुतः यथा तथा कथम् कथं यदा तदा कदा
    यत्र तत्र अत्र कुत्र सर्वत्र एवम् एवं पुनः सह विना प्रति यावत् तावत् अहम् अहं माम् मां मया मम मे मयि वयम् वयं अस्माकम् अस्माकं नः त्वम् त्वं त्वाम्
    त्वां त्वया तव ते त्वयि यूयम् वः सः स सा तत् तद् तौ ताः तानि तम् तं ताम् तां तेन तया तस्मै तस्मात् तस्य तस्याः तस्मिन् तेषाम् तेषां एषः एष एषा
    एतत् एतद् एते अयम् अयं इयम् इयं इदम् इदं अस्य अस्मिन् अनेन यः या यत् यद् ये यम् यं येन यस्य यस्मिन् कः का किम् किं के केन कस्य स्वयम् स्वयं
    अस्ति सन्ति अस्मि असि आसीत् भवति भवन्ति
    ca vā na mā tu hi api eva iva iti atha athavā khalu vai cet yadi ataḥ tataḥ yathā tathā katham yadā tadā yatra tatra atra
    evam evaṃ punaḥ saha aham ahaṃ mama mayā me vayam asmān tvam tvaṃ tava te tvayi saḥ sa sā tat tad tam taṃ tena tasmai tasya
    ayam idam asya yaḥ yā yat yad ye kaḥ kim kiṃ svayam asti santi`,
  // Simplified characters, then the Traditional forms that differ.
  zh: `
    的 地 得 之 了 着 过 吗 呢 吧 啊 呀 嘛 啦 哦 么 们 所 等 等等 个 些 是 有 没 没有 不 不是 也 都 就 就是 才 又 再 还 还是 还有 很 太 更 最 只 只是
    已 已经 曾 将 正在 会 能 要 可 可以 在 从 自 到 向 往 对 对于 关于 于 为 为了 给 把 被 让 由 由于 以 按 按照 根据 通过 除了 比 跟 同 和 与 及 以及
    或 或者 并 并且 而 而且 而是 且 但 但是 可是 不过 然而 却 则 虽然 尽管 即使 如果 只要 只有 无论 不仅 因 因为 因此 所以 于是 然后 以后 之后 之前
    上 下 中 里 我 你 您 他 她 它 我们 你们 他们 她们 它们 咱们 自己 这 那 这个 那个 这些 那些 这样 那样 这么 那么 这里 那里 这种 这是 此 该 其 其中
    其他 其它 各 每 某 一 一个 一些 一种 所有 任何 谁 什么 哪 哪个 哪些 哪里 怎么 怎样 如何 为什么
    著 過 嗎 麼 們 個 沒 沒有 還 還是 還有 已經 將 會 從 對 對於 關於 於 為 為了 給 讓 由於 根據 通過 與 並 並且 不過 卻 則 雖然 儘管 無論 不僅 因為
    於是 然後 以後 之後 裡 我們 你們 他們 她們 它們 這 這個 那個 這些 這樣 那樣 這麼 那麼 這裡 那裡 這種 這是 該 一個 一種 誰 什麼 哪個 哪裡 怎麼 怎樣
    為什麼`,
};
