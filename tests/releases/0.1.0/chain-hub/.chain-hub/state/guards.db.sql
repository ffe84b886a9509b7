BEGIN TRANSACTION;
CREATE TABLE checkouts (audience TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "checkouts" VALUES('shop-e3f72e ''/home/dev/shop''');
CREATE TABLE patterns (kind TEXT, key TEXT, pattern TEXT, needle TEXT, PRIMARY KEY (kind, key, pattern)) WITHOUT ROWID;
INSERT INTO "patterns" VALUES('command','npm install','npm install','');
CREATE TABLE progress (basis TEXT, number INTEGER, removal INTEGER, model TEXT);
INSERT INTO "progress" VALUES('',0,0,'');
INSERT INTO "progress" VALUES('guards',0,0,'');
CREATE TABLE rules (
    number INTEGER PRIMARY KEY, audience TEXT, key TEXT, id TEXT, ref TEXT, summary TEXT, file TEXT, stem TEXT,
    priority INTEGER, standing REAL, written REAL, events_stamp TEXT, has_line INTEGER, at_start INTEGER, replaces TEXT,
    words INTEGER
);
INSERT INTO "rules" VALUES(7,'shop-e3f72e ''/home/dev/shop''','L-r0qeto18fakf','L-r0qeto18fakf','L-r0qeto18fakf','Use pnpm, never npm',X'2F746D702F746D70617534376D6D6B6A2F73686F702F2E636861696E2D6875622F6C6561726E696E67732F4C2D72307165746F313866616B662E6D64','L-r0qeto18fakf',0,116.21085762013,1798213920.803,'1798213920944834246 75',0,0,NULL,8);
CREATE TABLE triggers (
    audience TEXT, kind TEXT, pattern TEXT, priority INTEGER, standing REAL, number INTEGER, blocks INTEGER,
    PRIMARY KEY (audience, kind, pattern, priority DESC, standing DESC, number)
) WITHOUT ROWID;
INSERT INTO "triggers" VALUES('shop-e3f72e ''/home/dev/shop''','command','npm install',0,116.21085762013,7,1);
CREATE TABLE vectors (number INTEGER PRIMARY KEY, vector BLOB);
CREATE INDEX rules_by_audience ON rules (audience, words);
CREATE INDEX rules_by_stem ON rules (stem);
CREATE INDEX rules_at_start ON rules (audience) WHERE at_start;
CREATE INDEX rules_by_predecessor ON rules (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX triggers_by_rule ON triggers (number);
CREATE INDEX guards ON triggers (audience, kind, pattern) WHERE blocks;
COMMIT;
PRAGMA user_version = 2;
