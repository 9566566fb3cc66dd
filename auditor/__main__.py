from auditor.cli import main

main(prog_name="spec-auditor")
