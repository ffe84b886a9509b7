import pytest
from playwright.sync_api import expect

from tests.support.server import assert_accessible, open_page
from tests.support.team import make_laptop, tls_proxy


@pytest.fixture
def behind_tls(chain, team, tmp_path):
    """The https address of a proxy before the hub. Its certificate is `tmp_path / "cert.pem"`."""
    with tls_proxy(chain, [int(team.url.rpartition(":")[2])], tmp_path) as url:
        yield url


def test_a_laptop_syncs_over_tls_only_with_a_certificate_that_it_trusts(behind_tls, tokens, tmp_path):
    laptop = make_laptop(tmp_path / "one", behind_tls, tokens["agent"], share=["--hub-wide"])
    laptop.capture("Use pnpm")
    assert "CERTIFICATE_VERIFY_FAILED" in laptop.run("sync", status=1).stderr
    assert laptop.json("sync", env={"SSL_CERT_FILE": str(tmp_path / "cert.pem")})["sent"] == 1


@pytest.mark.browser
def test_an_admin_signs_in_decides_manages_tokens_and_signs_out(chain, browser, behind_tls, tokens):
    proposal = chain.propose("Use pnpm, never npm")
    with open_page(browser, behind_tls, ignore_https_errors=True) as page:
        page.goto("/settings/team")
        assert_accessible(page)
        page.get_by_label("Token").fill(tokens["admin"])
        page.keyboard.press("Enter")

        page.get_by_label("Name of the person").fill("<b>build</b>")
        page.get_by_role("button", name="Create token").click()
        expect(page.locator(".secret")).to_contain_text("chain_")
        assert_accessible(page)
        page.get_by_role("button", name="Revoke the token of <b>build</b>").click()
        page.get_by_role("button", name="Revoke it").click()
        expect(page.locator("#toast")).to_contain_text("<b>build</b> no longer works")
        expect(page.locator(".secret")).to_have_count(0)
        (cookie,) = (one for one in page.context.cookies() if one["name"] == "chain_session")
        assert (cookie["httpOnly"], cookie["secure"], cookie["sameSite"]) == (True, True, "Lax")

        page.goto("/")
        with page.expect_response(lambda reply: reply.request.method == "POST"):
            page.locator(f"[id$='{proposal['id']}']").get_by_role("button", name="Approve").first.click()
        assert chain.json("show", proposal["id"])["status"] in ("approved", "applied")

        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url("**/sign-in")
        page.goto("/")
        expect(page.get_by_role("heading", name="Sign in to this hub")).to_be_visible()
