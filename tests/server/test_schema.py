import subprocess
import sys

import pytest

pytestmark = pytest.mark.extra("server")


def test_schemathesis_finds_no_fault(start_server):
    server = start_server(rate_limit=10**9)
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance,content_type_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", checks]
    options = ["--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1", "--generation-database", "none"]
    login = ["--header", f"Authorization: Bearer {server.token}", "--suppress-health-check", "all"]
    result = subprocess.run([*command, *options, *login], cwd=server.folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    metrics = server.operator.get("/metrics").text
    assert all(f'{route}",status="200"' in metrics for route in ("/check", ":analyze", ":suggestscore", "/moderations"))
