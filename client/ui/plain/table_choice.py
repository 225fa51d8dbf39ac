"""Asking which table is meant, when no address is given."""

from contextlib import suppress

from carats import numerals
from carats.client.play import table_search
from carats.client.ui.plain import questions
from carats.errors import CaratsError
from carats.messages import Message


async def choose(table: str | None, *, to_sit: bool) -> table_search.Choice:
    print(Message("Looking for tables on this network..."))
    found = await table_search.search(table, to_sit=to_sit)
    if len(found) == 1:
        print(Message("Found {table}.", table=found[0].description))
        return found[0]
    numbered = dict(enumerate(found, 1))
    for number, choice in numbered.items():
        print(f"  {number}. {choice.description}")
    question = Message("Which table? 1 to {last}; Enter takes the first.", last=len(found))
    while (answer := await questions.ask(question)) is not None:
        with suppress(CaratsError, KeyError):
            return numbered[numerals.whole(answer or "1")]
    raise CaratsError(Message("there are several tables: give an address, or --table"))
