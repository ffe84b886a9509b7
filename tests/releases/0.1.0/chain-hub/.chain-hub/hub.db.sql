BEGIN TRANSACTION;
CREATE TABLE activity (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	kind VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	summary VARCHAR NOT NULL, 
	project VARCHAR, 
	project_id VARCHAR, 
	proposal_id VARCHAR, 
	run_id VARCHAR, 
	CONSTRAINT pk_activity PRIMARY KEY (id)
);
INSERT INTO "activity" VALUES(1,'2026-12-25 15:52:00.082950','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-a1demwlkaxhl');
INSERT INTO "activity" VALUES(2,'2026-12-25 15:52:00.150827','approve','dev','Freeze the clock in invoice tests',NULL,NULL,'P-0ldnpwnshcjc',NULL);
INSERT INTO "activity" VALUES(3,'2026-12-25 15:52:00.178951','apply','dev','Freeze the clock in invoice tests',NULL,NULL,'P-0ldnpwnshcjc',NULL);
INSERT INTO "activity" VALUES(4,'2026-12-25 15:52:00.267061','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-l1235nmvmlsf');
INSERT INTO "activity" VALUES(5,'2026-12-25 15:52:00.334913','approve','dev','Freeze the clock in invoice tests',NULL,NULL,'P-lpwafncxadmj',NULL);
INSERT INTO "activity" VALUES(6,'2026-12-25 15:52:00.357650','apply','dev','Freeze the clock in invoice tests',NULL,NULL,'P-lpwafncxadmj',NULL);
INSERT INTO "activity" VALUES(7,'2026-12-25 15:52:00.418497','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-xg4gu0vo3zjz');
INSERT INTO "activity" VALUES(8,'2026-12-25 15:52:00.452272','approve','dev','Show the diff before asking',NULL,NULL,'P-i6nwa31o4pqf',NULL);
INSERT INTO "activity" VALUES(9,'2026-12-25 15:52:00.477178','apply','dev','Show the diff before asking',NULL,NULL,'P-i6nwa31o4pqf',NULL);
INSERT INTO "activity" VALUES(10,'2026-12-25 15:52:00.542751','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-00stjtmuc9fs');
INSERT INTO "activity" VALUES(11,'2026-12-25 15:52:00.575853','approve','dev','Prices are in cents, café included','shop','shop-e3f72e','P-kca025uyk8j3',NULL);
INSERT INTO "activity" VALUES(12,'2026-12-25 15:52:00.599965','apply','dev','Prices are in cents, café included','shop','shop-e3f72e','P-kca025uyk8j3',NULL);
INSERT INTO "activity" VALUES(13,'2026-12-25 15:52:00.662333','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-sawdnn0cuz51');
INSERT INTO "activity" VALUES(14,'2026-12-25 15:52:00.730302','approve','dev','Version every route','shop','shop-e3f72e','P-mrtmuvdtcczs',NULL);
INSERT INTO "activity" VALUES(15,'2026-12-25 15:52:00.754250','apply','dev','Version every route','shop','shop-e3f72e','P-mrtmuvdtcczs',NULL);
INSERT INTO "activity" VALUES(16,'2026-12-25 15:52:00.818104','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-yapw0pidheiq');
INSERT INTO "activity" VALUES(17,'2026-12-25 15:52:00.884844','approve','dev','Use pnpm, never npm','shop','shop-e3f72e','P-maebaxxx8ifn',NULL);
INSERT INTO "activity" VALUES(18,'2026-12-25 15:52:00.911287','apply','dev','Use pnpm, never npm','shop','shop-e3f72e','P-maebaxxx8ifn',NULL);
INSERT INTO "activity" VALUES(19,'2026-12-25 15:52:01.008329','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-eniz8afocsyl');
INSERT INTO "activity" VALUES(20,'2026-12-25 15:52:01.046202','approve','dev','Always serve on port 8080',NULL,NULL,'P-lv2d0whm1on1',NULL);
INSERT INTO "activity" VALUES(21,'2026-12-25 15:52:01.074286','apply','dev','Always serve on port 8080',NULL,NULL,'P-lv2d0whm1on1',NULL);
INSERT INTO "activity" VALUES(22,'2026-12-25 15:52:01.147434','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-504tkxfi8rmg');
INSERT INTO "activity" VALUES(23,'2026-12-25 15:52:01.186198','approve','dev','Always serve on port 9090',NULL,NULL,'P-7lqgvycl40hg',NULL);
INSERT INTO "activity" VALUES(24,'2026-12-25 15:52:01.217918','apply','dev','Always serve on port 9090',NULL,NULL,'P-7lqgvycl40hg',NULL);
INSERT INTO "activity" VALUES(25,'2026-12-25 15:52:01.280051','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-jmlqtmnr0u05');
INSERT INTO "activity" VALUES(26,'2026-12-25 15:52:01.316601','approve','dev','Deploy on Fridays only',NULL,NULL,'P-ir3mafmh56sb',NULL);
INSERT INTO "activity" VALUES(27,'2026-12-25 15:52:01.340614','apply','dev','Deploy on Fridays only',NULL,NULL,'P-ir3mafmh56sb',NULL);
INSERT INTO "activity" VALUES(28,'2026-12-25 15:52:01.381242','approve','dev','Deploy on Fridays only',NULL,NULL,'P-xcxmaon2eaxz',NULL);
INSERT INTO "activity" VALUES(29,'2026-12-25 15:52:01.400657','retire','dev','Deploy on Fridays only',NULL,NULL,'P-xcxmaon2eaxz',NULL);
INSERT INTO "activity" VALUES(30,'2026-12-25 15:52:01.457108','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-7fz9ppv2ydom');
INSERT INTO "activity" VALUES(31,'2026-12-25 15:52:01.493824','reject','dev','Squash every commit (not here)',NULL,NULL,'P-6fphqwcihngf',NULL);
INSERT INTO "activity" VALUES(32,'2026-12-25 15:52:01.540964','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-env13ofpahfd');
INSERT INTO "activity" VALUES(33,'2026-12-25 15:52:01.638185','approve','dev','Link to routes, not files','docs-site',NULL,'P-gsyaahnoecrc',NULL);
INSERT INTO "activity" VALUES(34,'2026-12-25 15:52:01.689384','run','dev','Distilled 1 capture, generated 1 proposal.',NULL,NULL,NULL,'R-xop1q0ljyncw');
INSERT INTO "activity" VALUES(35,'2026-12-25 15:52:01.725959','cleanup','dev','Removed 1 capture as noise, generated 0 proposals, set aside line 2 (The line is not JSON: Expecting property name enclosed in double quotes).',NULL,NULL,NULL,'R-jgqfuagua1ed');
INSERT INTO "activity" VALUES(36,'2026-12-25 15:52:01.744631','token','dev','Created a token for laptop (agent).',NULL,NULL,NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE draft (
	name VARCHAR NOT NULL, 
	processed_at DATETIME NOT NULL, 
	CONSTRAINT pk_draft PRIMARY KEY (name)
);
INSERT INTO "draft" VALUES('2026-12-25T155159993Z-c93d92','2026-12-25 15:52:00.068806');
INSERT INTO "draft" VALUES('2026-12-25T155200239Z-1d68b6','2026-12-25 15:52:00.254918');
INSERT INTO "draft" VALUES('2026-12-25T155200389Z-f06f7a','2026-12-25 15:52:00.407592');
INSERT INTO "draft" VALUES('2026-12-25T155200513Z-7daa72','2026-12-25 15:52:00.531276');
INSERT INTO "draft" VALUES('2026-12-25T155200634Z-903b6d','2026-12-25 15:52:00.651544');
INSERT INTO "draft" VALUES('2026-12-25T155200787Z-358a36','2026-12-25 15:52:00.807363');
INSERT INTO "draft" VALUES('2026-12-25T155200976Z-ee82d9','2026-12-25 15:52:00.995510');
INSERT INTO "draft" VALUES('2026-12-25T155201115Z-649bf0','2026-12-25 15:52:01.136260');
INSERT INTO "draft" VALUES('2026-12-25T155201250Z-377bf8','2026-12-25 15:52:01.268909');
INSERT INTO "draft" VALUES('2026-12-25T155201426Z-09dce9','2026-12-25 15:52:01.445981');
INSERT INTO "draft" VALUES('2026-12-25T155201512Z-976cb9','2026-12-25 15:52:01.530143');
INSERT INTO "draft" VALUES('2026-12-25T155201657Z-b50fc0','2026-12-25 15:52:01.677101');
CREATE TABLE evidence (
	capture_id VARCHAR NOT NULL, 
	proposal_id VARCHAR NOT NULL, 
	draft VARCHAR NOT NULL, 
	at DATETIME NOT NULL, 
	event VARCHAR NOT NULL, 
	session_id VARCHAR, 
	capture JSON NOT NULL, 
	CONSTRAINT pk_evidence PRIMARY KEY (capture_id), 
	CONSTRAINT fk_evidence_proposal_id FOREIGN KEY(proposal_id) REFERENCES proposal (id)
);
INSERT INTO "evidence" VALUES('C-mzbpu4zrhhjz','P-0ldnpwnshcjc','2026-12-25T155159993Z-c93d92','2026-12-25 15:51:59.200000','correction',NULL,'{"id": "C-mzbpu4zrhhjz", "ts": "2026-12-25T15:51:59.200Z", "event": "correction", "skill_slug": "testing", "summary": "Freeze the clock in invoice tests"}');
INSERT INTO "evidence" VALUES('C-gzguc9olkbbt','P-lpwafncxadmj','2026-12-25T155200239Z-1d68b6','2026-12-25 15:52:00.235000','correction',NULL,'{"id": "C-gzguc9olkbbt", "ts": "2026-12-25T15:52:00.235Z", "event": "correction", "skill_slug": "", "summary": "Freeze the clock in invoice tests"}');
INSERT INTO "evidence" VALUES('C-o0lsupo6wfad','P-i6nwa31o4pqf','2026-12-25T155200389Z-f06f7a','2026-12-25 15:52:00.385000','correction',NULL,'{"id": "C-o0lsupo6wfad", "ts": "2026-12-25T15:52:00.385Z", "event": "correction", "skill_slug": "hub-gardener", "summary": "Show the diff before asking"}');
INSERT INTO "evidence" VALUES('C-fsyynf0zwrcs','P-kca025uyk8j3','2026-12-25T155200513Z-7daa72','2026-12-25 15:52:00.508000','correction',NULL,'{"id": "C-fsyynf0zwrcs", "ts": "2026-12-25T15:52:00.508Z", "event": "correction", "skill_slug": "", "summary": "Prices are in cents, caf\u00e9 included", "repo_hint": "shop", "project_key": "example.com/team/shop"}');
INSERT INTO "evidence" VALUES('C-quhuf69rrsq5','P-mrtmuvdtcczs','2026-12-25T155200634Z-903b6d','2026-12-25 15:52:00.629000','correction',NULL,'{"id": "C-quhuf69rrsq5", "ts": "2026-12-25T15:52:00.629Z", "event": "correction", "skill_slug": "", "summary": "Version every route", "repo_hint": "shop", "project_key": "example.com/team/shop"}');
INSERT INTO "evidence" VALUES('C-do0m7aflp41u','P-maebaxxx8ifn','2026-12-25T155200787Z-358a36','2026-12-25 15:52:00.783000','correction',NULL,'{"event": "correction", "skill_slug": "", "summary": "Use pnpm, never npm", "id": "C-do0m7aflp41u", "ts": "2026-12-25T15:52:00.783Z", "repo_hint": "shop", "project_key": "example.com/team/shop", "commands": ["npm install"]}');
INSERT INTO "evidence" VALUES('C-frtrpcphxz0o','P-lv2d0whm1on1','2026-12-25T155200976Z-ee82d9','2026-12-25 15:52:00.972000','correction',NULL,'{"id": "C-frtrpcphxz0o", "ts": "2026-12-25T15:52:00.972Z", "event": "correction", "skill_slug": "deploy", "summary": "Always serve on port 8080"}');
INSERT INTO "evidence" VALUES('C-v5hg0mkql1vv','P-7lqgvycl40hg','2026-12-25T155201115Z-649bf0','2026-12-25 15:52:01.110000','correction',NULL,'{"id": "C-v5hg0mkql1vv", "ts": "2026-12-25T15:52:01.110Z", "event": "correction", "skill_slug": "deploy", "summary": "Always serve on port 9090"}');
INSERT INTO "evidence" VALUES('C-s3qfm9ybjyvk','P-ir3mafmh56sb','2026-12-25T155201250Z-377bf8','2026-12-25 15:52:01.245000','correction',NULL,'{"id": "C-s3qfm9ybjyvk", "ts": "2026-12-25T15:52:01.245Z", "event": "correction", "skill_slug": "", "summary": "Deploy on Fridays only"}');
INSERT INTO "evidence" VALUES('C-rpvndxifmdp9','P-6fphqwcihngf','2026-12-25T155201426Z-09dce9','2026-12-25 15:52:01.422000','correction',NULL,'{"id": "C-rpvndxifmdp9", "ts": "2026-12-25T15:52:01.422Z", "event": "correction", "skill_slug": "", "summary": "Squash every commit"}');
INSERT INTO "evidence" VALUES('C-qczt7y9q2uxo','P-gsyaahnoecrc','2026-12-25T155201512Z-976cb9','2026-12-25 15:52:01.508000','correction',NULL,'{"id": "C-qczt7y9q2uxo", "ts": "2026-12-25T15:52:01.508Z", "event": "correction", "skill_slug": "", "summary": "Link to routes, not files", "repo_hint": "docs-site"}');
INSERT INTO "evidence" VALUES('C-q5tzdy3h5ipr','P-sltvdxdks1ln','2026-12-25T155201657Z-b50fc0','2026-12-25 15:52:01.653000','correction',NULL,'{"id": "C-q5tzdy3h5ipr", "ts": "2026-12-25T15:52:01.653Z", "event": "correction", "skill_slug": "testing", "summary": "Name each fixture after its state"}');
CREATE TABLE journal (
	proposal_id VARCHAR NOT NULL, 
	outcome VARCHAR NOT NULL, 
	actor VARCHAR NOT NULL, 
	steps JSON NOT NULL, 
	CONSTRAINT pk_journal PRIMARY KEY (proposal_id)
);
CREATE TABLE laptopday (
	project_id VARCHAR NOT NULL, 
	day INTEGER NOT NULL, 
	laptop VARCHAR NOT NULL, 
	delivered INTEGER NOT NULL, 
	blocked INTEGER NOT NULL, 
	opened INTEGER NOT NULL, 
	sessions INTEGER NOT NULL, 
	bytes BIGINT NOT NULL, 
	CONSTRAINT pk_laptopday PRIMARY KEY (project_id, day, laptop)
);
CREATE TABLE laptoptally (
	learning_id VARCHAR NOT NULL, 
	laptop VARCHAR NOT NULL, 
	delivered INTEGER NOT NULL, 
	blocked INTEGER NOT NULL, 
	opened INTEGER NOT NULL, 
	first_matched VARCHAR, 
	last_matched VARCHAR, 
	CONSTRAINT pk_laptoptally PRIMARY KEY (learning_id, laptop)
);
CREATE TABLE lead (
	file VARCHAR NOT NULL, 
	text VARCHAR NOT NULL, 
	opening VARCHAR, 
	CONSTRAINT pk_lead PRIMARY KEY (file)
);
INSERT INTO "lead" VALUES('skills/testing/SKILL.md','
## Recent Learnings

','---
name: "testing"
description: "Reviewed lessons about testing. Use when the task concerns testing."
---

# Testing
');
INSERT INTO "lead" VALUES('learnings/shared/hub-gardener/OVERLAY.md','
## Recent Learnings

','# Overlay for hub-gardener
');
INSERT INTO "lead" VALUES('/home/dev/shop/AGENTS.md','
## Agent Learnings

','# Instructions
');
INSERT INTO "lead" VALUES('skills/deploy/SKILL.md','
## Recent Learnings

','---
name: "deploy"
description: "Reviewed lessons about deploy. Use when the task concerns deploy."
---

# Deploy
');
INSERT INTO "lead" VALUES('rules/general.md','
## Recent Learnings

','# General
');
CREATE TABLE proposal (
	id VARCHAR NOT NULL, 
	number INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	status VARCHAR NOT NULL, 
	action VARCHAR NOT NULL, 
	origin VARCHAR NOT NULL, 
	lesson_key VARCHAR NOT NULL, 
	wording_key VARCHAR NOT NULL, 
	summary VARCHAR NOT NULL, 
	own_words VARCHAR NOT NULL, 
	details VARCHAR NOT NULL, 
	rationale VARCHAR NOT NULL, 
	category VARCHAR NOT NULL, 
	project_id VARCHAR, 
	project_name VARCHAR, 
	project_key VARCHAR, 
	destination VARCHAR, 
	asset VARCHAR NOT NULL, 
	global_file VARCHAR, 
	checkout VARCHAR, 
	paths JSON NOT NULL, 
	commands JSON NOT NULL, 
	symbols JSON NOT NULL, 
	tags JSON NOT NULL, 
	enforce VARCHAR NOT NULL, 
	priority INTEGER NOT NULL, 
	learning_id VARCHAR NOT NULL, 
	subject_id VARCHAR, 
	subject_file VARCHAR, 
	replaced_text VARCHAR, 
	merged_into VARCHAR, 
	related JSON NOT NULL, 
	noise VARCHAR, 
	dangers JSON NOT NULL, 
	needs_rewording BOOLEAN NOT NULL, 
	reworded_by VARCHAR, 
	archived BOOLEAN NOT NULL, 
	drafting JSON NOT NULL, 
	risk_level VARCHAR NOT NULL, 
	evidence_count INTEGER NOT NULL, 
	rank INTEGER NOT NULL, 
	approved_digest VARCHAR, 
	decided_by VARCHAR, 
	decided_at DATETIME, 
	reason VARCHAR, 
	applied_at DATETIME, 
	note_file VARCHAR, 
	applied_diff VARCHAR NOT NULL, 
	undo_steps JSON NOT NULL, 
	CONSTRAINT pk_proposal PRIMARY KEY (id)
);
INSERT INTO "proposal" VALUES('P-0ldnpwnshcjc',1,'2026-12-25 15:52:00.011632','applied','add','capture','856deba7445438b2','856deba7445438b2','Freeze the clock in invoice tests','Freeze the clock in invoice tests','','','testing',NULL,NULL,NULL,'hub','skill/testing',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-gatam0ck1b51',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','medium',1,4,'5e472d994a14928c','dev','2026-12-25 15:52:00.150673',NULL,'2026-12-25 15:52:00.178817','learnings/notes/L-gatam0ck1b51.md','--- /dev/null
+++ b/skills/testing/SKILL.md
@@ -0,0 +1,10 @@
+---
+name: "testing"
+description: "Reviewed lessons about testing. Use when the task concerns testing."
+---
+
+# Testing
+
+## Recent Learnings
+
+- Freeze the clock in invoice tests <!-- L-gatam0ck1b51 -->
--- a/skills-registry.yaml
+++ b/skills-registry.yaml
@@ -1,4 +1,5 @@
 schema_version: 3
 chain_hub: []
-personal: []
+personal:
+  - testing
 cli_packages: []
--- /dev/null
+++ b/learnings/notes/L-gatam0ck1b51.md
@@ -0,0 +1,23 @@
+---
+id: L-gatam0ck1b51
+title: "Freeze the clock in invoice tests"
+key_insight: "Freeze the clock in invoice tests"
+category: testing
+confidence: 0.7
+created: "2026-12-25T15:52:00.012Z"
+scope: universal
+tags: []
+provenance: {source_tool: chain}
+schema_version: 1
+status: active
+destination: hub
+asset: skill/testing
+line_in: skills/testing/SKILL.md
+lesson_key: "856deba7445438b2"
+enforce: remind
+priority: 0
+evidence:
+  - {capture: C-mzbpu4zrhhjz, event: correction, at: "2026-12-25T15:51:59.200Z"}
+---
+
+Freeze the clock in invoice tests
--- /dev/null
+++ b/learnings/notes/L-gatam0ck1b51.entities.yaml
@@ -0,0 +1,14 @@
+document_id: L-gatam0ck1b51
+entities:
+- name: L-gatam0ck1b51
+  type: pattern
+  description: Freeze the clock in invoice tests
+- name: skill/testing
+  type: concept
+  description: Asset
+relationships:
+- source: L-gatam0ck1b51
+  target: skill/testing
+  type: part_of
+  description: The learning''s asset
+  strength: 3
','[{"step": "delete", "file": "learnings/notes/L-gatam0ck1b51.entities.yaml", "written": "document_id: L-gatam0ck1b51\nentities:\n- name: L-gatam0ck1b51\n  type: pattern\n  description: Freeze the clock in invoice tests\n- name: skill/testing\n  type: concept\n  description: Asset\nrelationships:\n- source: L-gatam0ck1b51\n  target: skill/testing\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n"}, {"step": "delete", "file": "learnings/notes/L-gatam0ck1b51.md", "written": "---\nid: L-gatam0ck1b51\ntitle: \"Freeze the clock in invoice tests\"\nkey_insight: \"Freeze the clock in invoice tests\"\ncategory: testing\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:00.012Z\"\nscope: universal\ntags: []\nprovenance: {source_tool: chain}\nschema_version: 1\nstatus: active\ndestination: hub\nasset: skill/testing\nline_in: skills/testing/SKILL.md\nlesson_key: \"856deba7445438b2\"\nenforce: remind\npriority: 0\nevidence:\n  - {capture: C-mzbpu4zrhhjz, event: correction, at: \"2026-12-25T15:51:59.200Z\"}\n---\n\nFreeze the clock in invoice tests\n"}, {"step": "remove_line", "file": "skills/testing/SKILL.md", "line": "- Freeze the clock in invoice tests <!-- L-gatam0ck1b51 -->", "learning_id": "L-gatam0ck1b51", "lead": "", "opening": null}]');
INSERT INTO "proposal" VALUES('P-lpwafncxadmj',2,'2026-12-25 15:52:00.253561','applied','reinforce','capture','856deba7445438b2','856deba7445438b2','Freeze the clock in invoice tests','Freeze the clock in invoice tests','','','testing',NULL,NULL,NULL,'hub','skill/testing',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-gatam0ck1b51','L-gatam0ck1b51','learnings/notes/L-gatam0ck1b51.md',NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,'1bc5f372168c06ec','dev','2026-12-25 15:52:00.334770',NULL,'2026-12-25 15:52:00.357519','learnings/notes/L-gatam0ck1b51.md','--- a/learnings/notes/L-gatam0ck1b51.md
+++ b/learnings/notes/L-gatam0ck1b51.md
@@ -18,6 +18,7 @@
 priority: 0
 evidence:
   - {capture: C-mzbpu4zrhhjz, event: correction, at: "2026-12-25T15:51:59.200Z"}
+  - {capture: C-gzguc9olkbbt, event: correction, at: "2026-12-25T15:52:00.235Z"}
 ---
 
 Freeze the clock in invoice tests
','[{"step": "cite", "file": "learnings/notes/L-gatam0ck1b51.md", "add": [], "remove": ["C-gzguc9olkbbt"]}]');
INSERT INTO "proposal" VALUES('P-i6nwa31o4pqf',3,'2026-12-25 15:52:00.402740','applied','add','capture','afc8955cd3ad8ae7','afc8955cd3ad8ae7','Show the diff before asking','Show the diff before asking','','','hub-gardener',NULL,NULL,NULL,'hub','workflow/hub-gardener',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-o9kf6ptzv0cg',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,'c775db190bcf9adb','dev','2026-12-25 15:52:00.452136',NULL,'2026-12-25 15:52:00.477052','learnings/notes/L-o9kf6ptzv0cg.md','--- /dev/null
+++ b/learnings/shared/hub-gardener/OVERLAY.md
@@ -0,0 +1,5 @@
+# Overlay for hub-gardener
+
+## Recent Learnings
+
+- Show the diff before asking <!-- L-o9kf6ptzv0cg -->
--- /dev/null
+++ b/learnings/notes/L-o9kf6ptzv0cg.md
@@ -0,0 +1,23 @@
+---
+id: L-o9kf6ptzv0cg
+title: "Show the diff before asking"
+key_insight: "Show the diff before asking"
+category: hub-gardener
+confidence: 0.7
+created: "2026-12-25T15:52:00.403Z"
+scope: universal
+tags: []
+provenance: {source_tool: chain}
+schema_version: 1
+status: active
+destination: hub
+asset: workflow/hub-gardener
+line_in: learnings/shared/hub-gardener/OVERLAY.md
+lesson_key: afc8955cd3ad8ae7
+enforce: remind
+priority: 0
+evidence:
+  - {capture: C-o0lsupo6wfad, event: correction, at: "2026-12-25T15:52:00.385Z"}
+---
+
+Show the diff before asking
--- /dev/null
+++ b/learnings/notes/L-o9kf6ptzv0cg.entities.yaml
@@ -0,0 +1,14 @@
+document_id: L-o9kf6ptzv0cg
+entities:
+- name: L-o9kf6ptzv0cg
+  type: pattern
+  description: Show the diff before asking
+- name: workflow/hub-gardener
+  type: concept
+  description: Asset
+relationships:
+- source: L-o9kf6ptzv0cg
+  target: workflow/hub-gardener
+  type: part_of
+  description: The learning''s asset
+  strength: 3
','[{"step": "delete", "file": "learnings/notes/L-o9kf6ptzv0cg.entities.yaml", "written": "document_id: L-o9kf6ptzv0cg\nentities:\n- name: L-o9kf6ptzv0cg\n  type: pattern\n  description: Show the diff before asking\n- name: workflow/hub-gardener\n  type: concept\n  description: Asset\nrelationships:\n- source: L-o9kf6ptzv0cg\n  target: workflow/hub-gardener\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n"}, {"step": "delete", "file": "learnings/notes/L-o9kf6ptzv0cg.md", "written": "---\nid: L-o9kf6ptzv0cg\ntitle: \"Show the diff before asking\"\nkey_insight: \"Show the diff before asking\"\ncategory: hub-gardener\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:00.403Z\"\nscope: universal\ntags: []\nprovenance: {source_tool: chain}\nschema_version: 1\nstatus: active\ndestination: hub\nasset: workflow/hub-gardener\nline_in: learnings/shared/hub-gardener/OVERLAY.md\nlesson_key: afc8955cd3ad8ae7\nenforce: remind\npriority: 0\nevidence:\n  - {capture: C-o0lsupo6wfad, event: correction, at: \"2026-12-25T15:52:00.385Z\"}\n---\n\nShow the diff before asking\n"}, {"step": "remove_line", "file": "learnings/shared/hub-gardener/OVERLAY.md", "line": "- Show the diff before asking <!-- L-o9kf6ptzv0cg -->", "learning_id": "L-o9kf6ptzv0cg", "lead": "", "opening": null}]');
INSERT INTO "proposal" VALUES('P-kca025uyk8j3',4,'2026-12-25 15:52:00.526265','applied','add','capture','29ca420f3f69fd86','29ca420f3f69fd86','Prices are in cents, café included','Prices are in cents, café included','','','general','shop-e3f72e','shop','example.com/team/shop','memory','rule/general',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-x9p4f6se1vzm',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,'b3d8927973289106','dev','2026-12-25 15:52:00.575714',NULL,'2026-12-25 15:52:00.599828','memory/workspaces/shop-e3f72e/L-x9p4f6se1vzm.md','--- /dev/null
+++ b/memory/workspaces/shop-e3f72e/L-x9p4f6se1vzm.md
@@ -0,0 +1,23 @@
+---
+id: L-x9p4f6se1vzm
+title: "Prices are in cents, café included"
+key_insight: "Prices are in cents, café included"
+category: general
+confidence: 0.7
+created: "2026-12-25T15:52:00.526Z"
+scope: project
+project: shop
+tags: []
+provenance: {source_tool: chain, project: shop}
+schema_version: 1
+status: active
+destination: memory
+asset: rule/general
+lesson_key: "29ca420f3f69fd86"
+enforce: remind
+priority: 0
+evidence:
+  - {capture: C-fsyynf0zwrcs, event: correction, at: "2026-12-25T15:52:00.508Z"}
+---
+
+Prices are in cents, café included
--- /dev/null
+++ b/memory/workspaces/shop-e3f72e/L-x9p4f6se1vzm.entities.yaml
@@ -0,0 +1,22 @@
+document_id: L-x9p4f6se1vzm
+entities:
+- name: L-x9p4f6se1vzm
+  type: pattern
+  description: Prices are in cents, café included
+- name: rule/general
+  type: concept
+  description: Asset
+- name: shop
+  type: concept
+  description: Project
+relationships:
+- source: L-x9p4f6se1vzm
+  target: rule/general
+  type: part_of
+  description: The learning''s asset
+  strength: 3
+- source: L-x9p4f6se1vzm
+  target: shop
+  type: part_of
+  description: The learning''s project
+  strength: 3
','[{"step": "delete", "file": "memory/workspaces/shop-e3f72e/L-x9p4f6se1vzm.entities.yaml", "written": "document_id: L-x9p4f6se1vzm\nentities:\n- name: L-x9p4f6se1vzm\n  type: pattern\n  description: Prices are in cents, caf\u00e9 included\n- name: rule/general\n  type: concept\n  description: Asset\n- name: shop\n  type: concept\n  description: Project\nrelationships:\n- source: L-x9p4f6se1vzm\n  target: rule/general\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n- source: L-x9p4f6se1vzm\n  target: shop\n  type: part_of\n  description: The learning''s project\n  strength: 3\n"}, {"step": "delete", "file": "memory/workspaces/shop-e3f72e/L-x9p4f6se1vzm.md", "written": "---\nid: L-x9p4f6se1vzm\ntitle: \"Prices are in cents, caf\u00e9 included\"\nkey_insight: \"Prices are in cents, caf\u00e9 included\"\ncategory: general\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:00.526Z\"\nscope: project\nproject: shop\ntags: []\nprovenance: {source_tool: chain, project: shop}\nschema_version: 1\nstatus: active\ndestination: memory\nasset: rule/general\nlesson_key: \"29ca420f3f69fd86\"\nenforce: remind\npriority: 0\nevidence:\n  - {capture: C-fsyynf0zwrcs, event: correction, at: \"2026-12-25T15:52:00.508Z\"}\n---\n\nPrices are in cents, caf\u00e9 included\n"}]');
INSERT INTO "proposal" VALUES('P-mrtmuvdtcczs',5,'2026-12-25 15:52:00.646925','applied','add','capture','dc2c0ef9b9bf61c0','dc2c0ef9b9bf61c0','Version every route','Version every route','','','general','shop-e3f72e','shop','example.com/team/shop','repo','rule/general',NULL,'/home/dev/shop','[]','[]','[]','[]','remind',0,'L-btbnarfuyyzt',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,'fedddd149d831278','dev','2026-12-25 15:52:00.730171',NULL,'2026-12-25 15:52:00.754120','/home/dev/shop/.chain-hub/learnings/L-btbnarfuyyzt.md','--- /dev/null
+++ b/AGENTS.md
@@ -0,0 +1,5 @@
+# Instructions
+
+## Agent Learnings
+
+- Version every route <!-- L-btbnarfuyyzt -->
--- /dev/null
+++ b/.chain-hub/learnings/L-btbnarfuyyzt.md
@@ -0,0 +1,24 @@
+---
+id: L-btbnarfuyyzt
+title: "Version every route"
+key_insight: "Version every route"
+category: general
+confidence: 0.7
+created: "2026-12-25T15:52:00.647Z"
+scope: project
+project: shop
+tags: []
+provenance: {source_tool: chain, project: shop}
+schema_version: 1
+status: active
+destination: repo
+asset: rule/general
+line_in: AGENTS.md
+lesson_key: dc2c0ef9b9bf61c0
+enforce: remind
+priority: 0
+evidence:
+  - {capture: C-quhuf69rrsq5, event: correction, at: "2026-12-25T15:52:00.629Z"}
+---
+
+Version every route
--- /dev/null
+++ b/.chain-hub/learnings/L-btbnarfuyyzt.entities.yaml
@@ -0,0 +1,22 @@
+document_id: L-btbnarfuyyzt
+entities:
+- name: L-btbnarfuyyzt
+  type: pattern
+  description: Version every route
+- name: rule/general
+  type: concept
+  description: Asset
+- name: shop
+  type: concept
+  description: Project
+relationships:
+- source: L-btbnarfuyyzt
+  target: rule/general
+  type: part_of
+  description: The learning''s asset
+  strength: 3
+- source: L-btbnarfuyyzt
+  target: shop
+  type: part_of
+  description: The learning''s project
+  strength: 3
','[{"step": "delete", "file": "/home/dev/shop/.chain-hub/learnings/L-btbnarfuyyzt.entities.yaml", "written": "document_id: L-btbnarfuyyzt\nentities:\n- name: L-btbnarfuyyzt\n  type: pattern\n  description: Version every route\n- name: rule/general\n  type: concept\n  description: Asset\n- name: shop\n  type: concept\n  description: Project\nrelationships:\n- source: L-btbnarfuyyzt\n  target: rule/general\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n- source: L-btbnarfuyyzt\n  target: shop\n  type: part_of\n  description: The learning''s project\n  strength: 3\n"}, {"step": "delete", "file": "/home/dev/shop/.chain-hub/learnings/L-btbnarfuyyzt.md", "written": "---\nid: L-btbnarfuyyzt\ntitle: \"Version every route\"\nkey_insight: \"Version every route\"\ncategory: general\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:00.647Z\"\nscope: project\nproject: shop\ntags: []\nprovenance: {source_tool: chain, project: shop}\nschema_version: 1\nstatus: active\ndestination: repo\nasset: rule/general\nline_in: AGENTS.md\nlesson_key: dc2c0ef9b9bf61c0\nenforce: remind\npriority: 0\nevidence:\n  - {capture: C-quhuf69rrsq5, event: correction, at: \"2026-12-25T15:52:00.629Z\"}\n---\n\nVersion every route\n"}, {"step": "remove_line", "file": "/home/dev/shop/AGENTS.md", "line": "- Version every route <!-- L-btbnarfuyyzt -->", "learning_id": "L-btbnarfuyyzt", "lead": "", "opening": null}]');
INSERT INTO "proposal" VALUES('P-maebaxxx8ifn',6,'2026-12-25 15:52:00.802628','applied','add','capture','aa7ef5f91ae13032','aa7ef5f91ae13032','Use pnpm, never npm','Use pnpm, never npm','','','general','shop-e3f72e','shop','example.com/team/shop','repo','rule/general',NULL,'/home/dev/shop','[]','["npm install"]','[]','[]','block',0,'L-r0qeto18fakf',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','medium',1,4,'0ac38b542072d4e0','dev','2026-12-25 15:52:00.884706',NULL,'2026-12-25 15:52:00.911118','/home/dev/shop/.chain-hub/learnings/L-r0qeto18fakf.md','--- /dev/null
+++ b/.chain-hub/learnings/L-r0qeto18fakf.md
@@ -0,0 +1,24 @@
+---
+id: L-r0qeto18fakf
+title: "Use pnpm, never npm"
+key_insight: "Use pnpm, never npm"
+category: general
+confidence: 0.7
+created: "2026-12-25T15:52:00.803Z"
+scope: project
+project: shop
+tags: []
+provenance: {source_tool: chain, project: shop}
+schema_version: 1
+status: active
+destination: repo
+asset: rule/general
+lesson_key: aa7ef5f91ae13032
+applies_to: {commands: ["npm install"]}
+enforce: block
+priority: 0
+evidence:
+  - {capture: C-do0m7aflp41u, event: correction, at: "2026-12-25T15:52:00.783Z"}
+---
+
+Use pnpm, never npm
--- /dev/null
+++ b/.chain-hub/learnings/L-r0qeto18fakf.entities.yaml
@@ -0,0 +1,56 @@
+document_id: L-r0qeto18fakf
+entities:
+- name: L-r0qeto18fakf
+  type: pattern
+  description: Use pnpm, never npm
+- name: pnpm
+  type: tool
+  description: Tool
+- name: npm
+  type: tool
+  description: Tool
+- name: npm install
+  type: tool
+  description: Command
+- name: rule/general
+  type: concept
+  description: Asset
+- name: shop
+  type: concept
+  description: Project
+relationships:
+- source: L-r0qeto18fakf
+  target: pnpm
+  type: uses
+  description: Use pnpm, never npm
+  strength: 8
+- source: pnpm
+  target: npm
+  type: supersedes
+  description: Use pnpm, never npm
+  strength: 8
+- source: L-r0qeto18fakf
+  target: npm
+  type: prevents
+  description: Use pnpm, never npm
+  strength: 8
+- source: L-r0qeto18fakf
+  target: npm install
+  type: relates_to
+  description: The learning applies to it
+  strength: 7
+- source: npm install
+  target: npm
+  type: part_of
+  description: A command of npm
+  strength: 5
+- source: L-r0qeto18fakf
+  target: rule/general
+  type: part_of
+  description: The learning''s asset
+  strength: 3
+- source: L-r0qeto18fakf
+  target: shop
+  type: part_of
+  description: The learning''s project
+  strength: 3
','[{"step": "delete", "file": "/home/dev/shop/.chain-hub/learnings/L-r0qeto18fakf.entities.yaml", "written": "document_id: L-r0qeto18fakf\nentities:\n- name: L-r0qeto18fakf\n  type: pattern\n  description: Use pnpm, never npm\n- name: pnpm\n  type: tool\n  description: Tool\n- name: npm\n  type: tool\n  description: Tool\n- name: npm install\n  type: tool\n  description: Command\n- name: rule/general\n  type: concept\n  description: Asset\n- name: shop\n  type: concept\n  description: Project\nrelationships:\n- source: L-r0qeto18fakf\n  target: pnpm\n  type: uses\n  description: Use pnpm, never npm\n  strength: 8\n- source: pnpm\n  target: npm\n  type: supersedes\n  description: Use pnpm, never npm\n  strength: 8\n- source: L-r0qeto18fakf\n  target: npm\n  type: prevents\n  description: Use pnpm, never npm\n  strength: 8\n- source: L-r0qeto18fakf\n  target: npm install\n  type: relates_to\n  description: The learning applies to it\n  strength: 7\n- source: npm install\n  target: npm\n  type: part_of\n  description: A command of npm\n  strength: 5\n- source: L-r0qeto18fakf\n  target: rule/general\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n- source: L-r0qeto18fakf\n  target: shop\n  type: part_of\n  description: The learning''s project\n  strength: 3\n"}, {"step": "delete", "file": "/home/dev/shop/.chain-hub/learnings/L-r0qeto18fakf.md", "written": "---\nid: L-r0qeto18fakf\ntitle: \"Use pnpm, never npm\"\nkey_insight: \"Use pnpm, never npm\"\ncategory: general\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:00.803Z\"\nscope: project\nproject: shop\ntags: []\nprovenance: {source_tool: chain, project: shop}\nschema_version: 1\nstatus: active\ndestination: repo\nasset: rule/general\nlesson_key: aa7ef5f91ae13032\napplies_to: {commands: [\"npm install\"]}\nenforce: block\npriority: 0\nevidence:\n  - {capture: C-do0m7aflp41u, event: correction, at: \"2026-12-25T15:52:00.783Z\"}\n---\n\nUse pnpm, never npm\n"}]');
INSERT INTO "proposal" VALUES('P-lv2d0whm1on1',7,'2026-12-25 15:52:00.990588','applied','add','capture','781ab91411f873ef','781ab91411f873ef','Always serve on port 8080','Always serve on port 8080','','','deploy',NULL,NULL,NULL,'hub','skill/deploy',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-pv91sg1fiiou',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','medium',1,4,'94f66a0b83b49af9','dev','2026-12-25 15:52:01.046071',NULL,'2026-12-25 15:52:01.074160','learnings/notes/L-pv91sg1fiiou.md','--- /dev/null
+++ b/skills/deploy/SKILL.md
@@ -0,0 +1,10 @@
+---
+name: "deploy"
+description: "Reviewed lessons about deploy. Use when the task concerns deploy."
+---
+
+# Deploy
+
+## Recent Learnings
+
+- Always serve on port 8080 <!-- L-pv91sg1fiiou -->
--- a/skills-registry.yaml
+++ b/skills-registry.yaml
@@ -2,4 +2,5 @@
 chain_hub: []
 personal:
   - testing
+  - deploy
 cli_packages: []
--- /dev/null
+++ b/learnings/notes/L-pv91sg1fiiou.md
@@ -0,0 +1,23 @@
+---
+id: L-pv91sg1fiiou
+title: "Always serve on port 8080"
+key_insight: "Always serve on port 8080"
+category: deploy
+confidence: 0.7
+created: "2026-12-25T15:52:00.991Z"
+scope: universal
+tags: []
+provenance: {source_tool: chain}
+schema_version: 1
+status: active
+destination: hub
+asset: skill/deploy
+line_in: skills/deploy/SKILL.md
+lesson_key: "781ab91411f873ef"
+enforce: remind
+priority: 0
+evidence:
+  - {capture: C-frtrpcphxz0o, event: correction, at: "2026-12-25T15:52:00.972Z"}
+---
+
+Always serve on port 8080
--- /dev/null
+++ b/learnings/notes/L-pv91sg1fiiou.entities.yaml
@@ -0,0 +1,14 @@
+document_id: L-pv91sg1fiiou
+entities:
+- name: L-pv91sg1fiiou
+  type: pattern
+  description: Always serve on port 8080
+- name: skill/deploy
+  type: concept
+  description: Asset
+relationships:
+- source: L-pv91sg1fiiou
+  target: skill/deploy
+  type: part_of
+  description: The learning''s asset
+  strength: 3
','[{"step": "delete", "file": "learnings/notes/L-pv91sg1fiiou.entities.yaml", "written": "document_id: L-pv91sg1fiiou\nentities:\n- name: L-pv91sg1fiiou\n  type: pattern\n  description: Always serve on port 8080\n- name: skill/deploy\n  type: concept\n  description: Asset\nrelationships:\n- source: L-pv91sg1fiiou\n  target: skill/deploy\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n"}, {"step": "delete", "file": "learnings/notes/L-pv91sg1fiiou.md", "written": "---\nid: L-pv91sg1fiiou\ntitle: \"Always serve on port 8080\"\nkey_insight: \"Always serve on port 8080\"\ncategory: deploy\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:00.991Z\"\nscope: universal\ntags: []\nprovenance: {source_tool: chain}\nschema_version: 1\nstatus: active\ndestination: hub\nasset: skill/deploy\nline_in: skills/deploy/SKILL.md\nlesson_key: \"781ab91411f873ef\"\nenforce: remind\npriority: 0\nevidence:\n  - {capture: C-frtrpcphxz0o, event: correction, at: \"2026-12-25T15:52:00.972Z\"}\n---\n\nAlways serve on port 8080\n"}, {"step": "remove_line", "file": "skills/deploy/SKILL.md", "line": "- Always serve on port 8080 <!-- L-pv91sg1fiiou -->", "learning_id": "L-pv91sg1fiiou", "lead": "", "opening": null}]');
INSERT INTO "proposal" VALUES('P-7lqgvycl40hg',8,'2026-12-25 15:52:01.129817','applied','update','capture','52ce3e33e5cb20f0','52ce3e33e5cb20f0','Always serve on port 9090','Always serve on port 9090','','','deploy',NULL,NULL,NULL,'hub','skill/deploy',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-d9uminevdbdi','L-pv91sg1fiiou','learnings/notes/L-pv91sg1fiiou.md',NULL,NULL,'[{"id": "L-pv91sg1fiiou", "summary": "Always serve on port 8080", "relation": "conflict", "kind": "learning", "file": "learnings/notes/L-pv91sg1fiiou.md"}]',NULL,'[]',0,NULL,0,'{}','medium',1,4,'d807bea215359882','dev','2026-12-25 15:52:01.186053',NULL,'2026-12-25 15:52:01.217791','learnings/notes/L-d9uminevdbdi.md','--- a/skills/deploy/SKILL.md
+++ b/skills/deploy/SKILL.md
@@ -7,4 +7,4 @@
 
 ## Recent Learnings
 
-- Always serve on port 8080 <!-- L-pv91sg1fiiou -->
+- Always serve on port 9090 <!-- L-d9uminevdbdi -->
--- a/learnings/notes/L-pv91sg1fiiou.md
+++ b/learnings/notes/L-pv91sg1fiiou.md
@@ -9,7 +9,7 @@
 tags: []
 provenance: {source_tool: chain}
 schema_version: 1
-status: active
+status: superseded
 destination: hub
 asset: skill/deploy
 line_in: skills/deploy/SKILL.md
@@ -18,6 +18,7 @@
 priority: 0
 evidence:
   - {capture: C-frtrpcphxz0o, event: correction, at: "2026-12-25T15:52:00.972Z"}
+superseded_by: L-d9uminevdbdi
 ---
 
 Always serve on port 8080
--- /dev/null
+++ b/learnings/notes/L-d9uminevdbdi.md
@@ -0,0 +1,24 @@
+---
+id: L-d9uminevdbdi
+title: "Always serve on port 9090"
+key_insight: "Always serve on port 9090"
+category: deploy
+confidence: 0.7
+created: "2026-12-25T15:52:01.130Z"
+scope: universal
+tags: []
+provenance: {source_tool: chain}
+schema_version: 1
+status: active
+destination: hub
+asset: skill/deploy
+line_in: skills/deploy/SKILL.md
+lesson_key: "52ce3e33e5cb20f0"
+enforce: remind
+priority: 0
+supersedes: L-pv91sg1fiiou
+evidence:
+  - {capture: C-v5hg0mkql1vv, event: correction, at: "2026-12-25T15:52:01.110Z"}
+---
+
+Always serve on port 9090
--- /dev/null
+++ b/learnings/notes/L-d9uminevdbdi.entities.yaml
@@ -0,0 +1,22 @@
+document_id: L-d9uminevdbdi
+entities:
+- name: L-d9uminevdbdi
+  type: pattern
+  description: Always serve on port 9090
+- name: skill/deploy
+  type: concept
+  description: Asset
+- name: L-pv91sg1fiiou
+  type: pattern
+  description: Learning
+relationships:
+- source: L-d9uminevdbdi
+  target: skill/deploy
+  type: part_of
+  description: The learning''s asset
+  strength: 3
+- source: L-d9uminevdbdi
+  target: L-pv91sg1fiiou
+  type: supersedes
+  description: Replaced in review
+  strength: 10
','[{"step": "delete", "file": "learnings/notes/L-d9uminevdbdi.entities.yaml", "written": "document_id: L-d9uminevdbdi\nentities:\n- name: L-d9uminevdbdi\n  type: pattern\n  description: Always serve on port 9090\n- name: skill/deploy\n  type: concept\n  description: Asset\n- name: L-pv91sg1fiiou\n  type: pattern\n  description: Learning\nrelationships:\n- source: L-d9uminevdbdi\n  target: skill/deploy\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n- source: L-d9uminevdbdi\n  target: L-pv91sg1fiiou\n  type: supersedes\n  description: Replaced in review\n  strength: 10\n"}, {"step": "delete", "file": "learnings/notes/L-d9uminevdbdi.md", "written": "---\nid: L-d9uminevdbdi\ntitle: \"Always serve on port 9090\"\nkey_insight: \"Always serve on port 9090\"\ncategory: deploy\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:01.130Z\"\nscope: universal\ntags: []\nprovenance: {source_tool: chain}\nschema_version: 1\nstatus: active\ndestination: hub\nasset: skill/deploy\nline_in: skills/deploy/SKILL.md\nlesson_key: \"52ce3e33e5cb20f0\"\nenforce: remind\npriority: 0\nsupersedes: L-pv91sg1fiiou\nevidence:\n  - {capture: C-v5hg0mkql1vv, event: correction, at: \"2026-12-25T15:52:01.110Z\"}\n---\n\nAlways serve on port 9090\n"}, {"step": "set_field", "file": "learnings/notes/L-pv91sg1fiiou.md", "key": "superseded_by", "lines": ""}, {"step": "set_field", "file": "learnings/notes/L-pv91sg1fiiou.md", "key": "status", "lines": "status: active\n"}, {"step": "swap_line", "file": "skills/deploy/SKILL.md", "line": "- Always serve on port 9090 <!-- L-d9uminevdbdi -->", "learning_id": "L-d9uminevdbdi", "new": "- Always serve on port 8080 <!-- L-pv91sg1fiiou -->", "new_id": "L-pv91sg1fiiou", "heading": "Recent Learnings"}]');
INSERT INTO "proposal" VALUES('P-ir3mafmh56sb',9,'2026-12-25 15:52:01.264208','applied','add','capture','380924e1b8c57334','380924e1b8c57334','Deploy on Fridays only','Deploy on Fridays only','','','general',NULL,NULL,NULL,'hub','rule/general',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-94xgzltft0pm',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','medium',1,4,'3bce8f5d85ae5ed8','dev','2026-12-25 15:52:01.316460',NULL,'2026-12-25 15:52:01.340465','learnings/notes/L-94xgzltft0pm.md','--- /dev/null
+++ b/rules/general.md
@@ -0,0 +1,5 @@
+# General
+
+## Recent Learnings
+
+- Deploy on Fridays only <!-- L-94xgzltft0pm -->
--- /dev/null
+++ b/learnings/notes/L-94xgzltft0pm.md
@@ -0,0 +1,23 @@
+---
+id: L-94xgzltft0pm
+title: "Deploy on Fridays only"
+key_insight: "Deploy on Fridays only"
+category: general
+confidence: 0.7
+created: "2026-12-25T15:52:01.264Z"
+scope: universal
+tags: []
+provenance: {source_tool: chain}
+schema_version: 1
+status: active
+destination: hub
+asset: rule/general
+line_in: rules/general.md
+lesson_key: "380924e1b8c57334"
+enforce: remind
+priority: 0
+evidence:
+  - {capture: C-s3qfm9ybjyvk, event: correction, at: "2026-12-25T15:52:01.245Z"}
+---
+
+Deploy on Fridays only
--- /dev/null
+++ b/learnings/notes/L-94xgzltft0pm.entities.yaml
@@ -0,0 +1,14 @@
+document_id: L-94xgzltft0pm
+entities:
+- name: L-94xgzltft0pm
+  type: pattern
+  description: Deploy on Fridays only
+- name: rule/general
+  type: concept
+  description: Asset
+relationships:
+- source: L-94xgzltft0pm
+  target: rule/general
+  type: part_of
+  description: The learning''s asset
+  strength: 3
','[{"step": "delete", "file": "learnings/notes/L-94xgzltft0pm.entities.yaml", "written": "document_id: L-94xgzltft0pm\nentities:\n- name: L-94xgzltft0pm\n  type: pattern\n  description: Deploy on Fridays only\n- name: rule/general\n  type: concept\n  description: Asset\nrelationships:\n- source: L-94xgzltft0pm\n  target: rule/general\n  type: part_of\n  description: The learning''s asset\n  strength: 3\n"}, {"step": "delete", "file": "learnings/notes/L-94xgzltft0pm.md", "written": "---\nid: L-94xgzltft0pm\ntitle: \"Deploy on Fridays only\"\nkey_insight: \"Deploy on Fridays only\"\ncategory: general\nconfidence: 0.7\ncreated: \"2026-12-25T15:52:01.264Z\"\nscope: universal\ntags: []\nprovenance: {source_tool: chain}\nschema_version: 1\nstatus: active\ndestination: hub\nasset: rule/general\nline_in: rules/general.md\nlesson_key: \"380924e1b8c57334\"\nenforce: remind\npriority: 0\nevidence:\n  - {capture: C-s3qfm9ybjyvk, event: correction, at: \"2026-12-25T15:52:01.245Z\"}\n---\n\nDeploy on Fridays only\n"}, {"step": "remove_line", "file": "rules/general.md", "line": "- Deploy on Fridays only <!-- L-94xgzltft0pm -->", "learning_id": "L-94xgzltft0pm", "lead": "", "opening": null}]');
INSERT INTO "proposal" VALUES('P-xcxmaon2eaxz',10,'2026-12-25 15:52:01.377748','applied','retire','manual','380924e1b8c57334','380924e1b8c57334','Deploy on Fridays only','Deploy on Fridays only','','','general',NULL,NULL,NULL,'hub','rule/general',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-94xgzltft0pm','L-94xgzltft0pm','learnings/notes/L-94xgzltft0pm.md',NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','medium',0,0,'828d6f303a5bbbfe','dev','2026-12-25 15:52:01.381117',NULL,'2026-12-25 15:52:01.400535','learnings/notes/L-94xgzltft0pm.md','--- a/rules/general.md
+++ b/rules/general.md
@@ -2,4 +2,3 @@
 
 ## Recent Learnings
 
-- Deploy on Fridays only <!-- L-94xgzltft0pm -->
--- a/learnings/notes/L-94xgzltft0pm.md
+++ b/learnings/notes/L-94xgzltft0pm.md
@@ -9,7 +9,7 @@
 tags: []
 provenance: {source_tool: chain}
 schema_version: 1
-status: active
+status: retired
 destination: hub
 asset: rule/general
 line_in: rules/general.md
','[{"step": "set_field", "file": "learnings/notes/L-94xgzltft0pm.md", "key": "status", "lines": "status: active\n"}, {"step": "add_line", "file": "rules/general.md", "line": "- Deploy on Fridays only <!-- L-94xgzltft0pm -->", "learning_id": "L-94xgzltft0pm", "heading": "Recent Learnings", "opening": "", "above": "# General\n\n## Recent Learnings\n\n"}]');
INSERT INTO "proposal" VALUES('P-6fphqwcihngf',11,'2026-12-25 15:52:01.441353','rejected','add','capture','036163df35fa53d0','036163df35fa53d0','Squash every commit','Squash every commit','','','general',NULL,NULL,NULL,NULL,'rule/general',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-qsfqlsi2jpln',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,NULL,'dev','2026-12-25 15:52:01.493682','not here',NULL,NULL,'','[]');
INSERT INTO "proposal" VALUES('P-gsyaahnoecrc',12,'2026-12-25 15:52:01.525319','approved','add','capture','e0c7c52b7b6e81db','e0c7c52b7b6e81db','Link to routes, not files','Link to routes, not files','','','general',NULL,'docs-site',NULL,'memory','rule/general',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-yrtilfcrh1io',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,'b9a83b8003fdd876','dev','2026-12-25 15:52:01.638054',NULL,NULL,NULL,'','[]');
INSERT INTO "proposal" VALUES('P-sltvdxdks1ln',13,'2026-12-25 15:52:01.671766','draft','add','capture','3547ea5b631e7e14','3547ea5b631e7e14','Name each fixture after its state','Name each fixture after its state','','','testing',NULL,NULL,NULL,NULL,'skill/testing',NULL,NULL,'[]','[]','[]','[]','remind',0,'L-ifcb0wnku3bg',NULL,NULL,NULL,NULL,'[]',NULL,'[]',0,NULL,0,'{}','low',1,4,NULL,NULL,NULL,NULL,NULL,NULL,'','[]');
CREATE TABLE run (
	run_id VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	mode VARCHAR NOT NULL, 
	started_at DATETIME NOT NULL, 
	ended_at DATETIME NOT NULL, 
	proposal_count INTEGER NOT NULL, 
	approved_count INTEGER NOT NULL, 
	applied_count INTEGER NOT NULL, 
	failed_count INTEGER NOT NULL, 
	validation_status VARCHAR NOT NULL, 
	notes VARCHAR NOT NULL, 
	applied_proposals JSON NOT NULL, 
	CONSTRAINT pk_run PRIMARY KEY (run_id)
);
INSERT INTO "run" VALUES('R-a1demwlkaxhl','process','manual','2026-12-25 15:51:59.992044','2026-12-25 15:52:00.082643',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-sigib5t96pzj','apply','manual','2026-12-25 15:52:00.165037','2026-12-25 15:52:00.181434',1,1,1,0,'ok','','[{"proposal_id": "P-0ldnpwnshcjc", "target_path": "skills/testing/SKILL.md"}]');
INSERT INTO "run" VALUES('R-l1235nmvmlsf','process','manual','2026-12-25 15:52:00.238497','2026-12-25 15:52:00.266779',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-ub1dboep6eiv','apply','manual','2026-12-25 15:52:00.349403','2026-12-25 15:52:00.359961',1,1,1,0,'ok','','[{"proposal_id": "P-lpwafncxadmj", "target_path": "learnings/notes/L-gatam0ck1b51.md"}]');
INSERT INTO "run" VALUES('R-xg4gu0vo3zjz','process','manual','2026-12-25 15:52:00.388386','2026-12-25 15:52:00.418190',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-vpgvvpztkyac','apply','manual','2026-12-25 15:52:00.466088','2026-12-25 15:52:00.479351',1,1,1,0,'ok','','[{"proposal_id": "P-i6nwa31o4pqf", "target_path": "learnings/shared/hub-gardener/OVERLAY.md"}]');
INSERT INTO "run" VALUES('R-00stjtmuc9fs','process','manual','2026-12-25 15:52:00.512148','2026-12-25 15:52:00.542445',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-djel4pctggsx','apply','manual','2026-12-25 15:52:00.588757','2026-12-25 15:52:00.602197',1,1,1,0,'ok','','[{"proposal_id": "P-kca025uyk8j3", "target_path": "memory/workspaces/shop-e3f72e/L-x9p4f6se1vzm.md"}]');
INSERT INTO "run" VALUES('R-sawdnn0cuz51','process','manual','2026-12-25 15:52:00.632972','2026-12-25 15:52:00.662041',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-1ucl1ytbas1k','apply','manual','2026-12-25 15:52:00.743397','2026-12-25 15:52:00.756514',1,1,1,0,'ok','','[{"proposal_id": "P-mrtmuvdtcczs", "target_path": "~/shop/AGENTS.md"}]');
INSERT INTO "run" VALUES('R-yapw0pidheiq','process','manual','2026-12-25 15:52:00.786898','2026-12-25 15:52:00.817820',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-cnznsdlajn3o','apply','manual','2026-12-25 15:52:00.898762','2026-12-25 15:52:00.913584',1,1,1,0,'ok','','[{"proposal_id": "P-maebaxxx8ifn", "target_path": "~/shop/.chain-hub/learnings/L-r0qeto18fakf.md"}]');
INSERT INTO "run" VALUES('R-eniz8afocsyl','process','manual','2026-12-25 15:52:00.975567','2026-12-25 15:52:01.008034',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-dgpwhxlzwqtk','apply','manual','2026-12-25 15:52:01.060654','2026-12-25 15:52:01.076684',1,1,1,0,'ok','','[{"proposal_id": "P-lv2d0whm1on1", "target_path": "skills/deploy/SKILL.md"}]');
INSERT INTO "run" VALUES('R-504tkxfi8rmg','process','manual','2026-12-25 15:52:01.114578','2026-12-25 15:52:01.147107',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-w0gas120gzym','apply','manual','2026-12-25 15:52:01.205465','2026-12-25 15:52:01.224012',1,1,1,0,'ok','','[{"proposal_id": "P-7lqgvycl40hg", "target_path": "skills/deploy/SKILL.md"}]');
INSERT INTO "run" VALUES('R-jmlqtmnr0u05','process','manual','2026-12-25 15:52:01.249029','2026-12-25 15:52:01.279745',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-99exocbexfec','apply','manual','2026-12-25 15:52:01.330102','2026-12-25 15:52:01.342653',1,1,1,0,'ok','','[{"proposal_id": "P-ir3mafmh56sb", "target_path": "rules/general.md"}]');
INSERT INTO "run" VALUES('R-ktlqyrbit0c8','apply','manual','2026-12-25 15:52:01.389716','2026-12-25 15:52:01.402882',1,1,1,0,'ok','','[{"proposal_id": "P-xcxmaon2eaxz", "target_path": "rules/general.md"}]');
INSERT INTO "run" VALUES('R-7fz9ppv2ydom','process','manual','2026-12-25 15:52:01.425745','2026-12-25 15:52:01.456798',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-env13ofpahfd','process','manual','2026-12-25 15:52:01.511375','2026-12-25 15:52:01.540680',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-xop1q0ljyncw','process','manual','2026-12-25 15:52:01.656702','2026-12-25 15:52:01.689069',1,0,0,0,'ok','Distilled 1 capture, generated 1 proposal.','[]');
INSERT INTO "run" VALUES('R-jgqfuagua1ed','cleanup','manual','2026-12-25 15:52:01.721511','2026-12-25 15:52:01.725678',0,0,0,0,'ok','Removed 1 capture as noise, generated 0 proposals, set aside line 2 (The line is not JSON: Expecting property name enclosed in double quotes).','[]');
CREATE TABLE signin (
	digest VARCHAR NOT NULL, 
	token_id VARCHAR NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_signin PRIMARY KEY (digest), 
	CONSTRAINT fk_signin_token_id FOREIGN KEY(token_id) REFERENCES token (id)
);
CREATE TABLE token (
	id VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	used_at DATETIME, 
	revoked_at DATETIME, 
	spent FLOAT NOT NULL, 
	spent_at FLOAT NOT NULL, 
	CONSTRAINT pk_token PRIMARY KEY (id), 
	CONSTRAINT uq_token_digest UNIQUE (digest)
);
INSERT INTO "token" VALUES('T-ku6auh25kfpo','laptop','agent','2f0a0e2219b22f0aafcb2f5db0eab1038ed74461884fcd252a41fa503722ae65','2026-12-25 15:52:01.742599',NULL,NULL,0.0,0.0);
CREATE INDEX ix_activity_at ON activity (at);
CREATE INDEX ix_proposal_learning_id ON proposal (learning_id);
CREATE INDEX ix_proposal_lesson_key ON proposal (lesson_key);
CREATE INDEX ix_proposal_number ON proposal (number);
CREATE INDEX ix_proposal_origin ON proposal (origin);
CREATE INDEX ix_proposal_project ON proposal (status, project_id, project_name, project_key);
CREATE INDEX ix_proposal_status_rank_number ON proposal (status, rank, number);
CREATE INDEX ix_proposal_subject_id ON proposal (subject_id);
CREATE INDEX ix_proposal_wording_key ON proposal (wording_key);
CREATE INDEX ix_evidence_at ON evidence (at);
CREATE INDEX ix_evidence_draft_proposal_id ON evidence (draft, proposal_id);
CREATE INDEX ix_evidence_proposal_id_at ON evidence (proposal_id, at);
COMMIT;
PRAGMA user_version = 0;
