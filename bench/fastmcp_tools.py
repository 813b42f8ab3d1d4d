"""The tools of servers/generated/design.yaml, with the same constraints, on FastMCP."""

from typing import Annotated, Literal, NotRequired

from fastmcp import FastMCP
from pydantic import Field
from typing_extensions import TypedDict

# The tools are async, since FastMCP would send a plain function to a thread.
server = FastMCP("bench")
Priority = Literal["low", "medium", "high"]


class Assignee(TypedDict):
    name: str
    email: NotRequired[str]


class Sum(TypedDict):
    sum: int


class Ticket(TypedDict):
    id: int
    title: str
    priority: Priority
    labels: list[str]
    assignee: Assignee | None


class Row(TypedDict):
    id: int
    title: str
    url: str
    score: float
    open: bool
    owner: str


class Rows(TypedDict):
    rows: list[Row]


@server.tool
async def add(a: int, b: int) -> Sum:
    """Add two integers."""
    return Sum(sum=a + b)


@server.tool
async def create_ticket(
    title: Annotated[str, Field(min_length=1, max_length=200)],
    priority: Priority,
    labels: list[Annotated[str, Field(pattern="^[a-z][a-z0-9-]*$")]],
    assignee: Assignee | None = None,
) -> Ticket:
    """Create a ticket."""
    return Ticket(
        id=4242, title=title, priority=priority, labels=labels, assignee=assignee
    )


@server.tool
async def search(query: str, limit: Annotated[int, Field(ge=1, le=100)]) -> Rows:
    """Search."""
    rows = [
        Row(
            id=id,
            title=f"{query} result {id}",
            url=f"https://example.com/items/{id}",
            score=id + 0.5,
            open=id % 2 == 0,
            owner="alice",
        )
        for id in range(limit)
    ]
    return Rows(rows=rows)
