import pytest

from python_kernel_helpers.masking import masker


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "db_password", "HF_TOKEN", "PGPASSWORD"])
def test_the_value_of_a_secret_variable_is_masked_anywhere(monkeypatch, name):
    monkeypatch.setenv(name, "s3cr3t-value")
    assert masker()({"a s3cr3t-value": [("xs3cr3t-valuex", 1)]}) == {
        "a [secret]": [["x[secret]x", 1]]
    }


def test_another_key_is_masked_if_it_looks_generated(monkeypatch):
    monkeypatch.setenv("STORAGE_KEY", "Zk81hA0qPw7Lm3Xc9v")
    assert masker()("Zk81hA0qPw7Lm3Xc9v") == "[secret]"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKENIZERS_PARALLELISM", "whatever-it-is"),
        ("SSH_KEY_FILE", "/home/me/key"),
        ("KEYBOARD", "us-international"),
        ("API_KEY", "true"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("SORT_KEY", "customer_id"),
    ],
)
def test_ordinary_values_are_left_alone(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert masker()(value) == value


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("key=sk-ant-" + "a" * 30 + ";", "key=[secret];"),
        ("postgres://me:pa55@db/x", "postgres://me:[secret]@db/x"),
        ('f"postgres://{user}:{password}@db"', 'f"postgres://{user}:{password}@db"'),
        ("http://host:8000/@me", "http://host:8000/@me"),
        ("-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----.", "[secret]."),
    ],
)
def test_known_forms(text, masked):
    assert masker()(text) == masked


def test_signed_fields_are_not_touched():
    block = {"thinking": "a-given-value", "text": "a-given-value"}
    assert masker(["a-given-value"])(block) == {"thinking": "a-given-value", "text": "[secret]"}
