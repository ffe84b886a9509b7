import shutil

from hub.delivery.table import current_table, publish
from hub.home.projects import locate
from hub.knowledge.index import open_index
from tests.support.notes import write_note


def test_the_table_follows_more_removals_than_the_index_remembers(chain):
    for number in range(1010):
        write_note(chain.home.notes, f"note-{number}", title="Gone soon", applies_to={"commands": ["npm install"]})
    publish(chain.home)
    shutil.rmtree(chain.home.notes)
    write_note(chain.home.notes, "kept", title="Kept", applies_to={"commands": ["make"]})
    with open_index(chain.home) as index:
        assert index.query("SELECT count(*) FROM removals") == [(1000,)]

    with current_table(chain.home, locate(chain.home)) as (_, table):
        assert table.select("SELECT id FROM rules") == [("kept",)]
        assert table.select("SELECT pattern FROM triggers") == [("make",)]
