"""The default predicates, for people, work and software."""

from typing import Any

from demur.core.statements import INSTRUCTS


def _spec(name: str, rules: str = "", **phrases: str) -> dict[str, Any]:
    spec: dict[str, Any] = {field: [p.strip() for p in text.split(",")] for field, text in phrases.items()}
    cardinality = "single" if "single" in rules else "many"
    return spec | {"name": name, "cardinality": cardinality, "changeable": "fixed" not in rules}


DEFAULT_PREDICATES = [
    _spec(
        "lives_in",
        "single",
        phrasings="lives in, is based in, resides in, is based out of, is a resident of, has a home in, makes home in",
        nouns="home, residence, home base",
        starts="moved to, moved back to, moved into, moved over to, moved out to, moved up to, moved down to,"
        " relocated to, settled in, settled down in, emigrated to, immigrated to",
        ends="left, moved out of, moved away from, moved from, relocated from",
    ),
    _spec("born_in", "single fixed", phrasings="was born in, was born at", nouns="birthplace, place of birth"),
    _spec(
        "born_on",
        "single fixed",
        phrasings="was born on",
        nouns="birth date, birthday, date of birth, birthdate",
    ),
    _spec("comes_from", "single fixed", phrasings="is from, comes from, hails from", nouns="hometown, home town"),
    _spec("grew_up_in", "fixed", phrasings="grew up in, was raised in, grew up on, was brought up in"),
    _spec("died_in", "single fixed", phrasings="died in, passed away in", nouns="place of death"),
    _spec("blood_type", "single fixed", phrasings="has blood type", nouns="blood type, blood group"),
    _spec("has_age", "single", phrasings="is aged, is old", nouns="age", starts="turned"),
    _spec("has_name", "single", phrasings="is named, is called", nouns="name, full name"),
    _spec("also_called", "fixed", phrasings="is also called, goes by, is known as", nouns="nickname, alias"),
    _spec(
        "works_at",
        "single",
        phrasings="works at, works for, is employed by, is employed at, is an employee of, is an employee at,"
        " has a job at, has a job with",
        nouns="employer, workplace, company",
        starts="joined, started at, got a job at, took a job at, landed a job at, started a job at, was hired by,"
        " was hired at, accepted a job at, switched jobs to, got a position at, started a role at",
        ends="quit, left, resigned from, retired from, was fired from, was fired by, was laid off from,"
        " was laid off by, was let go from, quit job at, left job at, lost job at",
        inverse="employs",
    ),
    _spec(
        "has_role",
        "single",
        phrasings="works as, is employed as, serves as, has a job as",
        nouns="job, role, occupation, profession, job title, title, position",
        starts="was promoted to, got a job as, started as, was hired as, took a job as, started a job as",
        ends="stepped down as, resigned as, retired as, quit job as, lost job as",
    ),
    _spec(
        "reports_to",
        "single",
        phrasings="reports to, is managed by",
        nouns="manager, boss, supervisor, line manager",
    ),
    _spec("works_on", phrasings="works on"),
    _spec("studies", phrasings="studies, majors in", nouns="major"),
    _spec("studies_at", phrasings="studies at, is a student at, is enrolled at, is enrolled in"),
    _spec("member_of", phrasings="is a member of, is part of", starts="joined, became a member of", ends="left"),
    _spec("citizen_of", phrasings="is a citizen of, is a national of", nouns="citizenship, nationality"),
    _spec(
        "married_to",
        "single",
        phrasings="is married to",
        nouns="spouse, wife, husband",
        starts="married, wed",
        ends="divorced, is divorced from, is separated from",
    ),
    _spec(
        "likes",
        phrasings="likes, loves, enjoys, adores, is a fan of, is fond of, is into, is keen on, is passionate about,"
        " is crazy about, is obsessed with, is interested in, is in love with, is a sucker for,"
        " has a passion for, has a love for, has a weakness for",
        nouns="interest, hobby, passion",
        negations="hates, dislikes, detests, loathes, despises",
    ),
    _spec(
        "owns",
        phrasings="owns, is the owner of",
        starts="bought, purchased, adopted, inherited, acquired",
        ends="sold, gave away, got rid of, donated, threw away, threw out, traded in",
        inverse="is owned by, belongs to",
    ),
    _spec("speaks", phrasings="speaks, is fluent in, is a speaker of"),
    _spec("allergic_to", phrasings="is allergic to, has an allergy to", nouns="allergy"),
    _spec("uses", phrasings="uses", starts="switched to, switched over to", ends="switched from"),
    _spec(
        "located_in",
        "single",
        phrasings="is in, is located in, is situated in, is located at, is headquartered in, lies in",
        nouns="location, headquarters, head office",
    ),
    _spec(
        "runs_in",
        "single",
        phrasings="runs in, is deployed in, is deployed to, is hosted in",
        nouns="region",
        starts="migrated to, was migrated to",
    ),
    _spec("runs_on", phrasings="runs on, is hosted on, is deployed on"),
    _spec("depends_on", phrasings="depends on, relies on, requires"),
    _spec("written_in", phrasings="is written in, is implemented in"),
    _spec("maintains", phrasings="maintains, is responsible for, is in charge of", inverse="is maintained by"),
    _spec(INSTRUCTS, phrasings="has the standing instruction"),
    _spec("due_on", "single", phrasings="is due on, is due, is due by, is due in", nouns="deadline, due date"),
    _spec("scheduled_for", "single", phrasings="is scheduled for, is booked for, is set for, is planned for"),
    _spec("costs", "single", phrasings="costs, is priced at", nouns="price, cost"),
    _spec("earns", "single", phrasings="earns", nouns="salary, income, pay, wage"),
    _spec("took_place_on", "fixed", phrasings="took place on"),
    _spec("lasts", "single", phrasings="lasts", nouns="duration"),
    _spec("takes_medication", phrasings="takes the medicine, is prescribed", nouns="medication, prescription"),
    _spec("has_condition", phrasings="has the condition, suffers from, was diagnosed with", nouns="diagnosis"),
]

# The type of a predicate's object, where nothing else tells it.
OBJECT_TYPES = {
    predicate: kind
    for kind, predicates in {
        "place": "lives_in born_in comes_from grew_up_in died_in citizen_of located_in runs_in",
        "organisation": "works_at studies_at member_of",
        "person": "married_to reports_to",
        "product": "written_in runs_on takes_medication",
        "project": "works_on",
        "role": "has_role",
        "language": "speaks",
        "condition": "has_condition",
    }.items()
    for predicate in predicates.split()
}
