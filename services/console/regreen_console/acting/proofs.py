"""An incident's signed bundle. Only the operator service makes one."""

import zlib

from regreen_console.reading.chains import no_incident
from regreen_console.reading.paging import typed
from regreen_console.refusals import Missing
from regreen_store.proof_tables import BundleRow
from regreen_store.store import Store
from regreen_store.tables import IncidentRow


def bundle(store: Store, incident: str) -> str:
    """The DSSE envelope, in JSON."""
    incident = typed(incident)
    with store.reading() as session:
        if row := session.get(BundleRow, incident):
            return zlib.decompress(row.packed).decode()
        if session.get(IncidentRow, incident):
            raise Missing(f"there is no bundle of {incident} yet: one is signed when the incident comes to rest")
        raise no_incident(session, incident)
