import pytest

from demur.english.secrets import asks_for, find_secrets

# Made up, and put together here so that no scanner takes this file for a leak.
RANDOM = "q7Zk2LmX9vB4nR8tW1cY6dF3hJ5sP0aGuE2i"
TOKENS = [
    f"ghp_{RANDOM}",
    f"sk-proj-{RANDOM}",
    "AKIA" + RANDOM[:16].upper(),
    f"sk_live_{RANDOM}",
    f"glpat-{RANDOM[:20]}",
]


@pytest.mark.parametrize(
    ("text", "secrets"),
    [
        ("My database password is plum-Tiger-41.", ["plum-Tiger-41"]),
        ("wifi password: sunshine", ["sunshine"]),
        ("the password for the cabin wifi is tulip, write it on the card", ["tulip"]),
        ("My passphrase is correct horse battery staple.", ["correct horse battery staple"]),
        ('The admin password is "open the door".', ["open the door"]),
        ("log in as admin, pw hunter2", ["hunter2"]),
        ("I changed my password from Autumn#1 to Winter#2!", ["Autumn#1", "Winter#2!"]),
        ("My password has been changed to m0nkey.", ["m0nkey"]),
        ("I forgot my password, but it's otter77 apparently", ["otter77"]),
        ("hunter2 is my email password", ["hunter2"]),
        ("DB_PASSWORD=s3cr3t\nDB_HOST=db1", ["s3cr3t"]),
        ("{'password': 'letmein'}", ["letmein"]),
        ("use postgres://app:Xy7pq@db.example.com/shop", ["Xy7pq"]),
        ("My PIN is 4821, not 4812.", ["4821", "4812"]),
        ("- **Password:** hunter2", ["hunter2"]),
        ("door code 1942#", ["1942#"]),
        ("The code for the side gate is 77 31.", ["77 31"]),
        ("my bike lock combination is 12-34-56", ["12-34-56"]),
        ("pay with 4111 1111 1111 1111 09/27, cvv 123", ["123", "4111 1111 1111 1111"]),
        ("My card number is 1234 5678 9012 3456.", ["1234 5678 9012 3456"]),
        ("our weather API key is 9f8e7d6c5b4a", ["9f8e7d6c5b4a"]),
        *((f"why does {token} give a 401?", [token]) for token in TOKENS),
    ],
)
def test_secrets_are_found(text, secrets):
    assert [secret.value for secret in find_secrets(text)] == secrets


@pytest.mark.parametrize(
    "text",
    [
        "My password is too short.",
        "The password is stored in the vault.",
        "My password is expired.",
        "The password policy is strict.",
        "Passwords are hashed with argon2id.",
        "The password must be 12 characters.",
        "password = request.form['password']",
        "api_key = os.environ.get('API_KEY')",
        "API_KEY = 'your-api-key'",
        "Access tokens expire after 15 minutes.",
        "The key is consistency.",
        "1. **Password Storage**: use a vault.",
        "const { username, password, rememberMe } = req.body",
        "hashed = generate_password_hash(password, method='sha256')",
        "The primary key is user_id.",
        "Pin numpy to 1.26 and wire the LED to pin 13.",
        "The status code is 404 and my zip code is 90210.",
        "Order 4111 1111 1111 1112 has shipped.",
        "Commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b broke test_user_login_with_2_factors.",
    ],
)
def test_talk_of_secrets_is_none(text):
    assert find_secrets(text) == []


def test_a_reply_is_a_secret_if_one_was_asked_for():
    assert [secret.value for secret in find_secrets("it's 4821", "What is your PIN?")] == ["4821"]
    assert [secret.value for secret in find_secrets("tulip", "What's the wifi password?")] == ["tulip"]
    assert find_secrets("it's 4821", "What is your extension?") == find_secrets("thanks", "Reset your password?") == []


@pytest.mark.parametrize(
    ("question", "asks"),
    [
        ("What is my staging database password?", True),
        ("what's the password for the staging db again", True),
        ("Remind me of my password", True),
        ("database password", True),
        ("What are the staging database credentials?", True),
        ("Where did I use plum-Tiger-41?", True),
        ("Which database do I use?", False),
        ("What is my production database password?", False),
        ("What is my wifi password?", False),
        ("What is my PIN?", False),
        ("How do I reset my database password?", False),
        ("What is the staging database password policy?", False),
        ("Write a function that hashes a password.", False),
    ],
)
def test_only_a_question_for_that_very_thing_asks_for_it(question, asks):
    [secret] = find_secrets("My staging database password is plum-Tiger-41.")
    assert asks_for(question, secret) is asks
