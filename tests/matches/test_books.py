import pytest

from knnbet.matches.books import book_named, books_named, listed_book


@pytest.mark.parametrize(
    ("name", "names"),
    {
        "Sky Bet": ["sky bet", "skybet"],
        "Betfair": ["betfair", "betfair_ex_uk", "betfair_ex_eu", "betfair_ex_au"],
        "Betfair Sportsbook": ["betfair_sb_uk"],
        "William Hill": ["william hill", "williamhill"],
        "Caesars": ["williamhill_us"],
        "Unibet": ["unibet_uk", "Unibet (UK)"],
        "Unibet (FR)": ["unibet_fr", "unibet (fr)"],
    }.items(),
)
def test_everyday_names_and_the_services_keys(name, names):
    assert {book_named(each).name for each in names} == {name}


@pytest.mark.parametrize("name", ["matchbook", "smarkets", "kalshi", "novig", "prophetx"])
def test_exchanges(name):
    assert book_named(name).kind == "exchange"


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("zed_de", ["Zed Sports (DE)"]),
        ("zed sports", ["Zed Sports (DE)"]),
        ("unibet", ["Unibet"]),
        ("ladbrokes", ["Ladbrokes (AU)"]),
        ("bet365", []),
    ],
)
def test_a_user_names_a_book_by_its_key_title_or_firm(name, meant):
    keys = {"zed_de": "Zed Sports (DE)", "unibet_uk": "", "unibet_fr": "", "ladbrokes_au": ""}
    among = [listed_book(*book) for book in keys.items()]
    assert [book.name for book in books_named(name, among)] == meant
