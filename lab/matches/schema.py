"""The tables. Each format version adds to the one before, and a released one never changes."""

_VERSION_1 = """
CREATE TABLE setups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,  -- of the principal and the body
    principal TEXT NOT NULL,
    game TEXT NOT NULL,           -- the short name, and
    players TEXT NOT NULL,        -- the seats' names between line ends: both for filters
    body TEXT NOT NULL
);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    setup INTEGER NOT NULL,
    controller INTEGER,           -- the tournament that alone may change it, if any
    origin TEXT NOT NULL,
    status TEXT NOT NULL,
    revision INTEGER NOT NULL,
    birth_sum INTEGER NOT NULL,   -- CRC-32 of the setup's digest and birth
    head_sum INTEGER NOT NULL,    -- CRC-32 of the id and head
    birth TEXT NOT NULL,
    head TEXT NOT NULL
);
CREATE INDEX running ON matches (id) WHERE status = 'running';
CREATE TABLE steps (
    match INTEGER NOT NULL,
    first INTEGER NOT NULL,
    length INTEGER NOT NULL,
    sum INTEGER NOT NULL,         -- CRC-32 of the match, first and data
    data BLOB NOT NULL,
    PRIMARY KEY (match, first)
) WITHOUT ROWID;
CREATE TABLE attempts (
    principal TEXT NOT NULL,
    key TEXT NOT NULL,
    request BLOB NOT NULL,        -- a hash of the command and its input
    subject INTEGER NOT NULL,     -- the match that it made or changed
    receipt TEXT,                 -- null while a run that it started goes on
    PRIMARY KEY (principal, key)
) WITHOUT ROWID;
"""

_VERSION_2 = """
CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    principal TEXT NOT NULL,
    digest BLOB NOT NULL,         -- of the principal and the plan
    plan TEXT NOT NULL
);
CREATE TABLE tournament_heads (   -- apart from the plan, whose book a commit would otherwise rewrite
    tournament INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    sum INTEGER NOT NULL,         -- CRC-32 of the tournament and head
    head TEXT NOT NULL
);
CREATE TABLE fixtures (           -- those that have ended
    tournament INTEGER NOT NULL,
    number INTEGER NOT NULL,      -- its place in the schedule
    match INTEGER NOT NULL,
    pairing INTEGER NOT NULL,
    status TEXT NOT NULL,
    sum INTEGER NOT NULL,         -- CRC-32 of the number, match and result
    result TEXT NOT NULL,
    PRIMARY KEY (tournament, number)
) WITHOUT ROWID;
CREATE TABLE intents (            -- a Process: one seat's attempt at one decision
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    match INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    at INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    sum INTEGER NOT NULL,         -- CRC-32 of the match and body
    body TEXT NOT NULL
);
CREATE INDEX intents_of_match ON intents (match);
CREATE INDEX intents_of_seat ON intents (match, seat);
CREATE TABLE evidence (
    intent INTEGER NOT NULL,
    name TEXT NOT NULL,           -- 'arguments', 'request 1', 'response 1' and so on
    sum INTEGER NOT NULL,         -- CRC-32 of the intent, name and data
    data BLOB NOT NULL,
    PRIMARY KEY (intent, name)
);
CREATE TABLE imports (            -- by which a game is known when a file brings it again
    principal TEXT NOT NULL,
    fingerprint BLOB NOT NULL,    -- a hash of the game, its players, its tags and its result
    occurrence INTEGER NOT NULL,  -- a file may hold the same game several times
    match INTEGER NOT NULL,       -- which may since have been deleted
    PRIMARY KEY (principal, fingerprint, occurrence)
) WITHOUT ROWID;
"""

_VERSION_3 = """
CREATE INDEX matches_of_setup ON matches (setup, status, origin);
CREATE INDEX matches_of_controller ON matches (controller) WHERE controller NOT NULL;
"""

ADDITIONS = _VERSION_1, _VERSION_2, _VERSION_3
FORMAT_VERSION = len(ADDITIONS)
