"""The classes of English words that the local extractor needs. Nouns and verbs are listed as lemmas."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FEMALE = _set(
    """mother mom mum mommy stepmother sister daughter wife girlfriend fiancee fiancée aunt niece grandmother
    grandma granddaughter mother-in-law sister-in-law ex-wife"""
)
MALE = _set(
    """father dad daddy stepfather brother son husband boyfriend fiance fiancé uncle nephew grandfather grandpa
    grandson father-in-law brother-in-law ex-husband"""
)
KIN = FEMALE | MALE | _set("parent sibling child kid baby twin cousin spouse partner grandparent grandchild grandkid")
# People of whom one has many, so that "my friend" twice need not be one person.
ACQUAINTANCES = _set(
    "friend buddy pal colleague coworker co-worker teammate classmate neighbor neighbour cousin client"
)
ASSOCIATES = _set("boss manager supervisor roommate flatmate housemate landlord landlady mentor ex assistant")
PETS = _set(
    """pet dog puppy pup cat kitten kitty hamster rabbit bunny parrot bird fish goldfish turtle tortoise snake
    lizard horse pony ferret gecko chicken cow goat pig iguana rat poodle labrador retriever beagle terrier"""
)
POSSESSIONS = PETS | _set(
    """car truck van motorcycle motorbike bike bicycle e-bike scooter boat kayak canoe yacht house apartment flat
    condo cabin cottage farm ranch land laptop computer phone smartphone tablet camera console tv television
    guitar piano violin drum business company shop store restaurant bakery watch ring gun drone telescope minivan
    suv jeep tractor camper pool garden"""
)
# Words with which "my ..." is not one of the things that I have.
NOT_HELD = _set(
    """old former late recent first last next dream future ideal favorite favourite fav fave go-to usual music food
    work hair art gear money homework"""
)
DWELLINGS = _set("house home apartment flat condo place room studio building dorm cabin mansion basement trailer")
OCCUPATIONS = _set(
    """accountant actor actress administrator advisor agent analyst architect assistant astronaut attorney auditor
    baker banker barber barista bartender biologist bookkeeper broker builder butcher carpenter cashier ceo cfo
    chef chemist cleaner clerk coach consultant contractor coordinator cop counselor counsellor courier cto
    curator dentist designer detective developer dietitian director dishwasher doctor economist editor educator
    electrician engineer executive farmer firefighter fireman florist geologist guard guide hairdresser historian
    housekeeper illustrator inspector instructor intern interpreter janitor journalist judge landscaper lawyer
    lead lecturer librarian lifeguard machinist mailman manager marketer mathematician mechanic midwife nanny
    nurse nutritionist officer operator optician paralegal paramedic pediatrician pharmacist physician physicist
    physiotherapist pilot planner plumber policeman politician postman president priest principal producer
    professor programmer psychiatrist psychologist realtor receptionist recruiter reporter representative
    researcher salesman salesperson scientist secretary soldier specialist sre stylist supervisor surgeon
    surveyor tailor teacher technician teller tester therapist trader trainer translator trucker tutor vet
    veterinarian vp waiter waitress welder worker attendant carrier driver fisherman maid"""
)
# The endings of nouns for what someone does or believes.
AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ent", "man", "gan")
SOMEONE = _set("man woman guy girl boy lady person student fan")
PEOPLE = KIN | ACQUAINTANCES | ASSOCIATES | OCCUPATIONS
SAME_RELATION = {"mom": "mother", "mum": "mother", "mommy": "mother", "dad": "father", "daddy": "father"} | {
    "grandma": "grandmother",
    "grandpa": "grandfather",
    "kid": "child",
    "puppy": "dog",
    "pup": "dog",
    "kitten": "cat",
}

# Nouns that name a property, which has one value at a time.
ATTRIBUTES = _set(
    """name number id code address email username handle password pin color colour size type version target
    deadline budget price cost limit timeout port region timezone zone language currency format status priority
    owner capital religion sign brand model theme editor branch database provider framework plan tier level
    salary height weight score rate date time title genre topic venue destination"""
)
# More nouns that need something to be of: "the host", "the author".
FACETS = _set(
    """host hostname url endpoint path maintainer author assignee reviewer lead contact fee total quota capacity
    duration interval threshold location room reference ref password passcode login key token warranty dose"""
)
# Nouns for what comes up again and again, and is another one each time.
EPISODES = _set(
    """problem issue error bug fault failure exception cause culprit reason fix solution workaround plan idea question
    answer result outcome catch trick symptom blocker"""
)
# What one has a new number for each time: "my order number".
DEALINGS = _set(
    """order booking reservation confirmation ticket case claim tracking invoice receipt reference serial model
    transaction shipment parcel return complaint flight seat exit"""
)
# Attributes that a person is born with.
INBORN = frozenset(
    """eye color, natural hair color, star sign, zodiac sign, sun sign, birth sign, birthstone, birth name,
    maiden name, birth year, birth month, birth weight, birth time, year of birth, time of birth, country of birth,
    native language, native tongue, first language, mother tongue, rhesus factor, rh factor, genotype,
    social security number, national insurance number""".replace("\n    ", " ").split(", ")
)
# What is "ours" as a household's, even when it is said at work.
DOMESTIC = KIN | PETS | _set("family house home apartment flat wedding honeymoon marriage mortgage")
# Where one learns of things.
SOURCES = _set("doc docs documentation wiki readme email mail message calendar log thread note customer team")
SYSTEMS = _set("service server app application api database cluster tool library system site website project repo")
# What people move to without moving house.
UNITS = _set("team squad department division group")
TOOLING = (SYSTEMS - _set("site project")) | _set("platform framework provider stack cloud monorepo version editor")
# The tagger knows most names. To take one of these for a town would end a true address, so they are not left to it.
SOFTWARE = _set(
    """android angular ansible asana aws azure bitbucket cassandra chrome circleci clickhouse cloudflare confluence
    datadog debian discord django docker dynamodb elasticsearch emacs fastapi fedora figma firebase firefox flask gcp
    git github gitlab gmail go golang grafana graphql grpc heroku ios iphone jenkins jira kafka kotlin kubernetes k8s
    linear linux mac macos mariadb mongo mongodb mysql neovim netlify nginx node notion npm obsidian oracle outlook
    pnpm postgres postgresql prometheus pytest python pytorch rabbitmq rails react redis ruby rust salesforce shopify
    slack snowflake spotify sqlite stripe supabase svelte swift teams terraform trello typescript javascript ubuntu
    vercel vim vite vscode vue webpack windows wordpress zoom"""
)
# Nouns that classify the name after "of": "the city of London".
CLASSIFIERS = _set(
    """city town village country state province county region continent island kingdom republic language sport
    game religion position role field genre company university month year"""
)
# Nouns that stand before the value that they describe: "the colour yellow".
NAMING_NOUNS = _set("color colour band movie film show book novel game song series")
# Nouns that say nothing without what they point to.
EMPTY_NOUNS = _set(
    """thing stuff one lot bit way time kind sort type part point idea moment day while other rest couple ton
    bunch none look pic picture photo chance shot blast fun luck question problem reason matter sense try fan
    member step win setback experience option effort work difference best most same much many more few some all
    any both each either lol"""
)
TIME_NOUNS = _set(
    """second minute hour day night week weekend weekday month year decade morning afternoon evening time moment
    while everyday season"""
)
# Nouns that say next to nothing until another noun says of what: "had a blast", "made progress".
VAGUE_NOUNS = (
    (EMPTY_NOUNS - _set("work fan member"))
    | TIME_NOUNS
    | _set(
        """accomplishment achievement action activity advantage adventure advice approach aspect atmosphere attention
        balance battle beauty beginning benefit bond boost break challenge change choice comfort comment compliment
        confidence connection conversation chat courage decision desire detail determination difficulty direction
        doubt drive element emotion encouragement end energy event excitement feedback feeling focus freedom goal
        growth happiness head heart help hope hurdle impact importance incident influence insight inspiration issue
        journey joy kindness lesson life look love meaning memory message mind mistake mix motivation need news note
        obstacle opinion opportunity page passion path peace perspective place plan pleasure positivity possibility
        potential pressure process progress purpose reaction reminder respect response result ride risk rush
        satisfaction share side situation skill source space spirit spot start story strength stress struggle
        success support surge surprise talent talk task thought tip touch trouble turn update amount call cause
        contact future genre milestone principle project resource round snag strategy top turnout attitude urge
        value variety vibe view voice word world"""
    )
)
# Places that one goes to without an article.
INSTITUTIONS = _set("church school work college class bed court practice camp university temple")
# Nouns that take "the" without pointing back to anything: "go to the beach", "play the piano".
FAMILIAR = POSSESSIONS | _set(
    """beach gym park city country countryside ocean sea lake river mountain wood forest outdoors movie cinema theater
    theatre holiday army military navy marine government mall library hospital clinic doctor dentist vet zoo museum
    bank office airport bus train subway radio internet lawn spring summer fall autumn winter north south east west
    coast suburb homeless poor elderly environment flute cello trumpet saxophone clarinet bass keyboard lottery
    bill dish shelter supermarket market playground bird star rain snow sun"""
)
COLOURS = _set("red orange yellow green blue purple pink brown black white grey gray silver gold teal violet")
# What follows "at", "for" or "in" without being a place or an employer.
NO_PLACE = _set(
    """night home time fun free living hour day week month year weekend morning evening moment money fear hope moon
    lookout fence edge verge peace love pain shape trouble touch charge progress awe need middle mood luck pace
    present past world"""
)

# Verbs of thought, speech and courtesy, and those that only lead up to a plan.
IDLE_VERBS = _set(
    """thank appreciate hope wish bet guess mean know see hear agree want need think believe suppose wonder say
    tell ask mention understand plan intend consider decide expect imagine dream promise remember forget realize
    realise figure let wait seem sound look apologize apologise admire doubt suggest recommend try aim happen
    assume pretend claim lie joke kid encourage remind inspire motivate mind gon wanna gotta picture end"""
)
# With these, one learns of a thing or passes it on.
INFORMING_VERBS = IDLE_VERBS | _set("check double-check read call phone ring email text message ping meet confirm")
# Of the idle verbs, the ones that do report something when they are in the past and have a plain object.
REPORTING_IN_PAST = _set("see try")
# Verbs that say something about a person with no object, or after "can".
ACTIVITIES = _set(
    """smoke vape drink swim run jog cycle ski skate surf hike climb dance sing cook bake paint draw sew knit
    travel volunteer drive read write teach garden fish hunt meditate exercise gamble code snore eat play speak
    ride type juggle digest walk work grill shop skateboard snowboard camp kayak bike sail race golf box wrestle
    crochet act model waitress bartend babysit coach tutor study train pray party diet"""
)
LIFE_EVENTS = _set("graduate retire die marry divorce separate resign relocate enlist emigrate adopt promote fire")
# Participles that name a lasting condition of a person.
CONDITIONS = _set("retired adopted engaged widowed separated disabled self-employed homeschooled vaccinated insured")
FACTIVES = _set("know remember realize realise forget mention learn notice discover note recall find mean admit")
HEDGING_VERBS = _set("think believe guess suppose reckon")
HEDGES = _set("maybe perhaps probably possibly apparently supposedly allegedly reportedly presumably")
UNREAL_ADVERBS = _set("almost nearly hopefully someday soon eventually ideally")
STATIVE_VERBS = _set("have own like love hate live work know use play speak study teach run want need prefer")
CHANGE_VERBS = _set(
    """change move increase decrease raise lower rise drop grow fall reduce cut bump push postpone reschedule
    update switch set rename extend shift go"""
)

# Adjectives of courtesy and passing judgement.
IDLE_ADJECTIVES = _set(
    """glad sorry sure great good fine well ok okay awesome amazing cool nice wonderful fantastic right wrong
    welcome thankful grateful proud lucky blessed here there back ready able curious interesting important
    special incredible beautiful lovely perfect true worth happy excited stoked thrilled fun inspiring
    powerful key crucial vital bad better best hard tough easy same similar different such certain positive
    capable determined eager hopeful surprised impressed amazed gone done about due keen game solid real rough
    cute sweet huge big little close full new open clear chill crazy wild epic unreal priceless precious gorgeous
    stunning terrific excellent super helpful useful supportive meaningful worthwhile invaluable essential
    necessary possible intense difficult simple unique magical memorable unforgettable enjoyable alright aware
    more less much enough likely busy"""
)
# How someone feels for the moment.
MOODS = _set(
    """motivated inspired hooked pumped psyched relieved overwhelmed touched moved honored honoured humbled
    delighted pleased fulfilled satisfied shocked bummed freaked intrigued fascinated blown empowered energized
    encouraged committed focused reminded nervous speechless ecstatic elated tempted confused stuck alone"""
)
PRONOUNS = _set(
    """i me you he him she her it we us they them this that these those something anything nothing everything
    someone anyone everyone somebody anybody nobody everybody myself yourself himself herself itself ourselves
    themselves mine yours ours theirs what which who whom there here ya u y'all"""
)
FUNCTION_WORDS = PRONOUNS | _set(
    """a an the my your his its our their and or but so if when while because since as at by for from in into of
    on to with without about after before during is are was were am be been do does did have has had will would
    can could should may might must not no yes now then also just still well how why where some any all both
    each every most many much more last next today yesterday tomorrow lately recently currently sometimes usually
    often always never maybe perhaps even only though although once please let here there"""
)
FOREIGN_WORDS = _set(
    """el los las una uno que es soy estoy vivo mi mis tengo trabajo gusta pero por para con del muy y yo en de la
    le les je suis est une des du et dans avec pas mon ma mes à au aux nous vous j'habite j'ai c'est il elle ich
    bin ist und der das ein eine nicht mein meine mit bei wohne habe aus für auf zu wir sie eu sou não uma meu
    minha moro em com você sono io di che non mio mia ho abito è ik ben het een van niet mijn woon bij heb jag
    är och inte jeg og ikke jest nie się w na ve bir bu saya di dan yang tinggal minä olen ja"""
)
# Nouns that open a sentence without an article, and are then easily taken for names.
ABSTRACTIONS = _set(
    """life nature art music love family work time money food health change progress support practice failure
    success growth stress exercise yoga travel school summer winter spring autumn weather water coffee tea faith
    hope trust balance teamwork self-care creativity knowledge sleep peace joy fear pain pottery dance fitness
    sport basketball football soccer tennis safety community technology science history thanks congrats"""
)
# Verbs that leave most of the meaning to their object.
LIGHT_VERBS = _set("do have get make take give go come keep put feel find bring stay become turn")
