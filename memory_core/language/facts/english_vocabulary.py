"""English nouns that decide which aspect a statement belongs to."""

from memory_core.language.phrases.words import word_set

KIN = word_set("""wife husband partner spouse girlfriend boyfriend fiance fiancee fiancé fiancée son daughter kid
    child baby twin mother father mum mom dad parent brother sister sibling grandmother grandfather grandma grandpa
    grandson granddaughter grandchild aunt uncle cousin niece nephew""")
ACQUAINTANCES = word_set("friend buddy pal colleague coworker teammate classmate neighbour neighbor client student")
PETS = word_set("""pet dog puppy pup cat kitten kitty rabbit bunny hamster parrot budgie turtle tortoise snake
    lizard gecko ferret horse pony goldfish retriever labrador terrier beagle poodle spaniel collie greyhound corgi""")
AILMENTS = word_set("""asthma diabetes allergy migraine arthritis eczema insomnia anxiety depression adhd epilepsy
    cancer hypertension anemia anaemia dyslexia apnea intolerance disease disorder syndrome""")
BODY_PARTS = word_set("ankle arm back elbow finger foot hand hip knee leg neck rib shoulder toe wrist")
# Roles that are as often a hobby (writer, artist, runner) are left out: "I work as" still finds them.
OCCUPATIONS = word_set("""accountant analyst architect attorney banker barista bartender carpenter cashier chef
    clerk consultant counsellor counselor dentist designer developer director doctor economist editor electrician
    engineer farmer firefighter journalist lawyer lecturer librarian manager mechanic midwife nurse officer
    paramedic pharmacist physician physiotherapist pilot plumber professor programmer psychologist receptionist
    recruiter researcher scientist solicitor specialist surgeon teacher technician therapist translator vet
    veterinarian waiter waitress""")
PASTIMES = word_set("""yoga pilates karate judo taekwondo ballet pottery meditation gymnastics crossfit boxing
    kickboxing weightlifting camping hiking running jogging swimming cycling biking climbing bouldering surfing
    skiing snowboarding skating sailing rowing kayaking canoeing diving snorkelling snorkeling fishing bowling
    dancing painting knitting sewing gardening journaling volunteering birdwatching birding backpacking riding
    fencing""")
# What people love, have or start without its saying anything lasting about them.
PASSING_NOUNS = word_set("""photo picture image post message energy enthusiasm attitude passion encouragement
    suggestion advice concept approach role company opportunity lesson process journey life feedback change""")

PLACE_WORDS = word_set("new san santa los las north south east west port lake fort city town bay beach island valley")
WORDLIKE_PLACES = word_set("china turkey japan jordan chile bath reading phoenix buffalo cork uk us usa la nyc sf uae")
# Firms and products that the lexicon lists as it lists towns, and that people also "move to".
PRODUCTS = word_set(
    "microsoft ibm amazon intel sony samsung nokia toyota verizon java unix mac macintosh cisco claude gemini"
)
RESIDENCE_WORDS = word_set("flat apartment house home city town village neighbourhood neighborhood rent lease family")

# "The answer is 42" is about a different answer each time.
VAGUE_SUBJECTS = word_set("""answer result total price cost sum value score problem issue question thing point
    reason idea difference average image photo picture one rest key goal example output input error number amount
    time date size name title subject topic winner option choice part step count balance""")
PLACE_NOUNS = word_set("venue location address office home place headquarters room")
DATE_NOUNS = word_set("date day deadline birthday anniversary time")
PASSWORD_NOUNS = word_set("password passcode passphrase")
SECRET_NOUNS = PASSWORD_NOUNS | word_set("pin code username login")
