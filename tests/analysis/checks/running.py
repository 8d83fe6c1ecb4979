"""Running one check, by the command or in Python."""

import json

import dissim_cli

COLUMNS = "id: name\ncolumns: {x: numeric, c: nominal}\n"
DATA = "name,x,c\na,0,p\nb,0,p\nc,1,p\nd,,p\ne,100,q\n"


def run(dissim, data, checks, *options, columns=COLUMNS, exit_code=1):
    result = dissim.on(
        data, f"{columns}checks: [{checks}]", "check", "--json", *options, exit_code=exit_code
    )
    if exit_code == 2:
        return result.stderr
    document = json.loads(result.stdout)
    assert document["passed"] == (exit_code == 0)
    return document["checks"][0]


def outcome(check, data, columns, reference=None, settings=None, **options):
    schema = {"columns": columns, "checks": [check], **(settings or {})}
    return dissim_cli.check(data, schema, reference, **options).checks[0]
