"""What is compared. A contender is a call in this package, written out so that a new process can make it."""

import importlib

_MODULES = {
    "Environments": "environments",
    "Training": "training selfplay",
    "Search and solvers": "chess holdem search solvers",
    "Evaluation and tournaments": "evaluation matrix tournaments",
    "Other games and players": "formulas openspiel programs",
    "The lab": "durable datasets formats web",
}
SECTIONS = {
    title: [case for name in names.split() for case in importlib.import_module(f".features.{name}", __package__).CASES]
    for title, names in _MODULES.items()
}
