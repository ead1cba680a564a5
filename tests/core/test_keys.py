"""What stores depend on: the keys, ids, hashes and spans that are written down and later computed again.

The expected values are those of the release that first wrote them. A change to any of them is a new store format,
and needs a migration: otherwise entities split, decisions lose their claims, vectors belong to the wrong text and
tombstones stop refusing. That holds as well for a change that comes with a new PyStemmer. Do not update them to pass.
"""

import pytest

from demur.core.keys.ids import keyed_hash, make_id
from demur.core.keys.text import chunks, normal, stem, words
from demur.core.keys.tokens import key_of, tokens
from demur.core.keys.values import analyse
from demur.core.statements import Statement, Term
from demur.core.tombstones import Hashes
from demur.engine.runtime.judge import for_the_model
from demur.english.privacy.clues import Sign

STEMS = """
running:run runner:runner ran:run runs:run went:go gone:go was:was were:were had:have children:child men:man
women:woman feet:feet teeth:teeth mice:mice people:peopl bought:buy taught:teach wrote:write written:write
caresses:caress ponies:poni ties:tie cries:cri gas:gas gaps:gap kiwis:kiwi buses:buse analyses:analys crisis:crisi
species:speci series:seri news:news skis:ski skies:sky sky:sky dying:die lying:lie tying:tie idly:idl gently:gentl
ugly:ugli early:earli only:onli singly:singl howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes inning:inning
outing:outing canning:canning herring:herring earring:earring proceed:proceed exceed:exceed succeed:succeed
agreed:agre feed:feed bleed:bleed plastered:plaster motoring:motor sing:sing conflated:conflat troubled:troubl
sized:size hopping:hop hoping:hope tanned:tan falling:fall hissing:hiss fizzed:fizz failing:fail filing:file
added:add adding:add egged:egg erred:err ebbing:ebb evening:evening evenings:evening offing:off happy:happi cry:cri
by:by say:say enjoying:enjoy youth:youth yelled:yell relational:relat conditional:condit rational:ration
valency:valenc hesitancy:hesit digitizer:digit conformably:conform radically:radic differently:differ vilely:vile
analogously:analog vietnamization:vietnam predication:predic operator:oper feudalism:feudal decisiveness:decis
hopefulness:hope callousness:callous formality:formal sensitivity:sensit sensibility:sensibl triplicate:triplic
formative:format formalize:formal electricity:electr electrical:electr hopeful:hope goodness:good revival:reviv
allowance:allow inference:infer airliner:airlin gyroscopic:gyroscop adjustable:adjust defensible:defens
irritant:irrit replacement:replac adjustment:adjust dependent:depend adoption:adopt activate:activ
angularity:angular homologous:homolog effective:effect bowdlerize:bowdler probate:probat rate:rate cease:ceas
controlling:control roll:roll generate:generat generous:generous general:general generic:generic generation:generat
communism:communism community:communiti communication:communic commune:commune arsenal:arsenal arsenic:arsenic
past:past paste:paste pasted:paste pasting:paste universe:univers universal:universal university:universiti
universities:universiti later:later lateral:lateral laterally:lateral emerge:emerg emergency:emergenc
emergent:emergent organ:organ organic:organic organize:organiz organization:organiz organisation:organis
intern:intern internal:internal international:internat interned:intern interval:interval interesting:interest
interfere:interfer biology:biolog biologist:biolog geologist:geolog apologist:apolog psychologists:psycholog
vegetarian:vegetarian vegan:vegan allergies:allergi allergic:allerg married:marri marriage:marriag divorced:divorc
engineer:engin engineering:engin manager:manag managing:manag nurses:nurs teacher:teacher lives:live living:live
moved:move works:work likes:like owned:own kayaks:kayak jazz:jazz chess:chess amoxicillin:amoxicillin
diabetes:diabet prescriptions:prescript colour:color color:color favourite:favorit favorite:favorit
travelling:travel traveled:travel centre:centr theatre:theatr 250mg:250mg 1990s:1990s 3rd:3rd b12:b12 v2.0:v2.0
café:café cafés:café naïve:naïv fiancée:fiancé résumés:résumé zürich:zürich façades:façad piñatas:piñata
straße:straße größer:größer москва:москва книги:книги αθήνα:αθήνα 東:東 ı:ı
"""

SECRET = bytes(range(32))
HASHES = Hashes(SECRET, "user:zoë")


def statement(subject="ada", predicate="likes", value="", qualifier="", negated=False, text=""):
    value = Term(value, qualifier=qualifier)
    return Statement(subject=Term(subject), predicate=predicate, object=value, wording="", text=text, negated=negated)


def test_stem():
    expected = dict(pair.split(":") for pair in STEMS.split())
    assert {word: stem(word) for word in expected} == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("  The   Hague. ", "hague"),
        ("An Apple", "apple"),
        ("the", "the"),
        ("Norvik, Inc.", "norvik"),
        ("Müller GmbH", "müller"),
        ("Straße", "strasse"),
        ("İstanbul", "i̇stanbul"),
        ("ΟΔΥΣΣΕΥΣ", "οδυσσευσ"),
        ("Cafe\u0301", "café"),
        ("ＡＢＣ１２３", "abc123"),
        ("ﬁnance", "finance"),
        ("O’Brien", "o'brien"),
        ("“Dune”", "dune"),
        ("1,250,000", "1250000"),
        ("1,25", "1,25"),
        ("C++", "c++"),
        ("...", "..."),
        ("東京\u3000タワー", "東京 タワー"),
        ("New\xa0York\n", "new york"),
    ],
)
def test_normal(name, expected):
    assert normal(name) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't like Ada's well-known e-mail", ["i", "don", "like", "ada", "well", "known", "e", "mail"]),
        ("It’s $1,250.50, or 3,5% of v2.0.1", ["it", "1250.50", "or", "3,5", "of", "v2.0.1"]),
        ("snake_case ada@example.org 10:30", ["snake", "case", "ada", "example", "org", "10", "30"]),
        ("Zoë’s naïve café in Zürich", ["zoë", "naïve", "café", "in", "zürich"]),
        ("Я живу в Москве", ["я", "живу", "в", "москве"]),
        ("東京に住む 2024年", ["東", "京", "に", "住", "む", "2024", "年"]),
        ("ฉันชอบ", ["ฉ", "ั", "น", "ช", "อ", "บ"]),
        ("أحب القهوة", ["أحب", "القهوة"]),
        ("मुझे चाय पसंद", ["म", "झ", "च", "य", "पस", "द"]),
        ("love 🍕 and 🎷!", ["love", "🍕", "and", "🎷"]),
        ("½ m² ™", ["1", "2", "m2", "tm"]),
        ("?!", []),
        ("", []),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("two dogs", (("2", "dog"), ("2",), "2", "dog", None, None)),
        ("twenty one pilots", (("21", "pilot"), ("21",), "21", "pilot", None, None)),
        ("a very good pair of shoes", (("good", "pair", "of", "shoe"), (), "", "pair", None, None)),
        ("$120k", (("120000",), ("120000",), "", "120000", None, None)),
        ("1.5 million", (("1500000",), ("1500000",), "", "1500000", None, None)),
        ("2024-03-05", (("2024", "03", "05"), ("2024", "03", "05"), "2024", "05", None, (2024, 3, 5))),
        ("2024-03", (("2024", "03"), ("2024", "03"), "2024", "03", None, (2024, 3, None))),
        ("5th of March 2021", (("5th", "of", "march", "2021"), ("5th", "2021"), "", "5th", None, (2021, 3, 5))),
        ("Sept 3", (("sept", "3"), ("3",), "", "3", None, (None, 9, 3))),
        ("May", (("may",), (), "", "may", None, (None, 5, None))),
        ("married", (("marri",), (), "", "married", 0, None)),
        ("single", (("singl",), (), "", "married", 1, None)),
        ("amoxicillin 250mg", (("amoxicillin", "250mg"), ("250mg",), "", "250mg", None, None)),
        ("the", (("the",), (), "", "the", None, None)),
        ("Crème Brûlée", (("crème", "brûlée"), (), "", "brûlée", None, None)),
        ("東京", (("東", "京"), (), "", "京", None, None)),
        ("!!!", (("!!!",), (), "", "!!!", None, None)),
    ],
)
def test_analyse(name, expected):
    value = analyse(name)
    assert (value.stems, value.numbers, value.amount, value.family, value.side, value.date) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", [(0, 0)]),
        ("x" * 700, [(0, 700)]),
        ("x" * 1500, [(0, 700), (700, 1400), (1400, 1500)]),
        ("word " * 300, [(0, 700), (700, 1400), (1400, 1500)]),
        ("A short sentence. " * 90, [(0, 684), (684, 1368), (1368, 1620)]),
        (("One line. " * 9 + "\n") * 20, [(0, 637), (637, 1274), (1274, 1820)]),
        (("Some words here. " * 18 + "\n\nAnd more.\n") * 5, [(0, 626), (626, 1262), (1262, 1590)]),
        ("Hi.\n\n" + "long " * 200, [(0, 700), (700, 1005)]),
        ("Größe zählt. " * 120, [(0, 689), (689, 1378), (1378, 1560)]),
        ("東京に住んでいます。" * 160, [(0, 700), (700, 1400), (1400, 1600)]),
    ],
    ids=lambda value: str(len(value)),
)
def test_chunks(text, expected):
    assert chunks(text) == expected


@pytest.mark.parametrize(
    ("prefix", "parts", "name", "hashed"),
    [
        ("c", (), "c_emapagnqqmqsbjbm", "3daf97bce7888fd59773c66bf647459c"),
        ("c", ("user:ada", "m1", 1, 0), "c_acrhemkackengbme", "75d65a15f85599c85df559977b663157"),
        ("r", ("ab", "c"), "r_mgjmadngmrdqhhde", "1cff844b6284121e8c115e24e676d843"),
        ("r", ("a", "bc"), "r_crddgfsscbbpceqr", "236e6c06a57f362af0b0c8131d81237a"),
        ("l", ("x_abc",), "l_snggdngmpkjnjgee", "a6f1013a8070d0fa102af1e89e6cd6ec"),
        ("e", ("Zoë", "東京", "🍕"), "e_edcbshdqamehrpgq", "6db34d7735061e56c58de14f1b08a041"),
        ("t", (None, True, 1.5, ""), "t_pqhfmqnphjmqmqfg", "c82996c5913e1fbf0b37b3a48cdf0216"),
    ],
)
def test_ids_and_keyed_hashes(prefix, parts, name, hashed):
    assert (make_id(prefix, *parts), keyed_hash(SECRET, *parts)) == (name, hashed)


@pytest.mark.parametrize(
    ("name", "qualifier", "expected"),
    [
        ("The Hague", "", "hague"),
        ("Mei", "Ada’s Sister", "mei\x1fada's sister"),
        ("Norvik Ltd", "the company", "norvik\x1fcompany"),
        ("ZOË", "同僚", "zoë\x1f同僚"),
    ],
)
def test_the_key_of_a_term(name, qualifier, expected):
    assert Term(name, qualifier=qualifier).key == expected


@pytest.mark.parametrize(
    ("fact", "stored", "sought"),
    [
        (("ada", "likes", "jazz", "", False), "80f6b7643e5bedda76d56634706b1ce4", "5a5dbd3fd733e414e76dd8f113cd3ee2"),
        (("ada", "likes", "jazz", "", True), "9080f41817a44597146d5489ab88e8e7", "9609559f76d041bae508ed56b8d61a38"),
        (
            ("Mei Chen", "works_at", "World Health Organization", "", False),
            "f81179da53f93cf7f395e76932f58ca0",
            "c240dedae234cefe69f80aa004bb0e57",
        ),
        (
            ("ada", "knows", "Mei", "ada's sister", False),
            "d20e0160358dbc9c5bf0d6b2e311c9b6",
            "554e07ae63adbe24e37e116f6f60c62e",
        ),
        (("ada", "uses", "C++", "", False), "8356ec84cb472e313019a95fae03b637", "ffe7a62c87c9b7185dd8149a6e0750d9"),
        (
            ("ada", "born_on", "5 March 1991", "", False),
            "c7783099665b14736dd9c904fbd91461",
            "6f705d0042af518a17b9ba00aa37347f",
        ),
        (
            ("Zoë", "lives_in", "São Paulo", "", False),
            "ddd267feb0085273dad8943ccc3f7cd7",
            "e250b343fbfa7fceb6d8c7a6c98e74c2",
        ),
        (
            ("ada", "owns", "two kayaks", "", False),
            "29d91de889641c851410865629b5a9e3",
            "cab63827e19816c872b0695b930702fd",
        ),
    ],
)
def test_the_hashes_of_a_forgotten_fact(fact, stored, sought):
    def digest(**options):
        return keyed_hash(b"", *sorted(HASHES.fact(statement(*fact), **options)))

    assert (digest(stored=True), digest(stored=False)) == (stored, sought)


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("value", "The Running Shoes", "ef87f38e23492aaf513c3da71c96fccc"),
        ("value", "São Paulo", "9ffd1557ddd727585d2b8a0533cb2932"),
        ("value", "東京", "0effdfc7bf4439e4d1853ae2bcbbada5"),
        ("source", "m1", "ce2215e1a22c1a61b7c14f5eea01a87c"),
        ("source", "Büro/1", "5b09a6cdc128f99ab0129c5d3a8d5a19"),
        ("session", "m1", "85fd6f9dcd0d4b67a7fdf4c3a931ae7e"),
    ],
)
def test_the_hash_of_a_forgotten_name(kind, name, expected):
    assert getattr(HASHES, kind)(name) == expected


@pytest.mark.parametrize(
    ("value", "key"),
    [
        ("The 3rd of March", "3 march"),
        ("4-8-2-1", "4821"),
        ("$75k a year", "75000 year"),
        ("twenty-one kayaks", "21 kayak"),
        ("C++", "c++"),
        ("McDonald’s", "mcdonald"),
        ("Always answer in plain, short French sentences", "answer french plain short"),
        ("東京", "京 東"),
    ],
)
def test_the_key_of_a_value_in_a_clue(value, key):
    assert key_of(tokens(value)) == key


def test_the_hashes_of_clues_and_of_erased_sentences():
    assert " ".join(Sign) == "value whole subject topic predicate single affirmed denied owned rare unique entity"
    assert HASHES.clue(Sign.TOPIC, "ghent", "live") == "5266832cf982427df2ec0e36077d6e0c"
    assert HASHES.sentence("She has a bad cold.", "m1", "ada") == [
        "5a467be73cd184777e3c78e669c6e93a",
        "09d7308c49e88d08dd08c35623d5a898",
    ]


def test_the_hashes_of_forgotten_words():
    assert list(HASHES.values_in("Zoë’s kayaks")) == [
        "7f72da0378df6fac248f3e8b5c7820e2",
        "30db2b894e73a27254822cfa7a18307b",
        "1d74e15319c3741842da469457e98ad1",
    ]
    assert len(list(HASHES.values_in("a b c d e f g h i j"))) == 52
    assert HASHES.wording("I live in Turin", "print") == []
    assert HASHES.wording("I live in São Paulo", "print") == ["481fd1bce666389af9d7b5dcb3412875"]


@pytest.mark.parametrize(
    ("wording", "value", "text", "expected"),
    [
        ("lives in", "Turin", "ada lives in Turin", "Alex lives in Turin."),
        ("owns", "kayak", "ada owns a kayak", "Alex owns a kayak."),
        ("works at", "Louvre", "The Louvre is where ada works", "Alex works at the Louvre."),
        ("'s locker number is", "42", "ada's locker number is 42", "Alex's locker number is 42."),
        ("is", "émigré", "Zoë is an émigré", "Alex is an émigré."),
        ("is retired", "", "ada is retired", "Alex is retired."),
    ],
)
def test_the_sentences_under_whose_hash_a_judgement_is_recorded(wording, value, text, expected):
    assert for_the_model(statement(value=value, text=text), wording) == expected
