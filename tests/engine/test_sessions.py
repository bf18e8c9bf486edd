from tests.support.server import page


def test_a_site_that_logs_in_does_not_log_itself_out(local, serve):
    exits = ["/logout", "/users/sign_out", "/Account/LogOff/", "/logout.php?t=1", "/index?action=logout&t=1"]
    kept = ["/help/how-to-log-out", "/logout-tips", "/signoff/42"]
    server = serve({"/": page("Home", *exits, *kept), "/login": "Welcome"})
    local.run(f"{{seeds: [{server.url}/], delay: 0, login: {{url: {server.url}/login, data: {{a: b}}}}}}")
    assert set(server.paths()) == {"/", "/login", *kept}
    assert "deny rule" in local.why(f"{server.url}/logout").summary
