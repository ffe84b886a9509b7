import shutil
import ssl
import subprocess

import pytest
from playwright.sync_api import expect

from tests.conftest import need
from tests.support.server import assert_accessible, open_page
from tests.support.team import balancer, make_laptop


@pytest.fixture
def behind_tls(chain, team, tmp_path):
    """The https address of a proxy before the hub. Its certificate is `tmp_path / "cert.pem"`."""
    need(shutil.which("openssl"), "openssl is not installed")
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -days 2"
    name = "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *make.split(), *name.split()], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    with balancer([int(team.url.rpartition(":")[2])], tls) as port:
        chain.run("config", "set", "team.publicUrl", f"https://127.0.0.1:{port}")
        yield f"https://127.0.0.1:{port}"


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
