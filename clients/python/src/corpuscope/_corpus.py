"""The operations on one corpus."""

from ._clusters import ClusterMethods
from ._curation import CurationMethods
from ._importing import ImportMethods
from ._review import ReviewMethods
from ._runs import RunMethods
from ._terms import TermMethods


class Corpus(ImportMethods, CurationMethods, RunMethods, ClusterMethods, TermMethods, ReviewMethods):
    """A corpus on a server. Get one from `Client.corpus`.

    Every write is atomic. A `get_` method with a plural name returns a list of flat dicts, which `pandas.DataFrame`
    accepts. `where` is a GraphQL `DocumentFilter` as a dict, such as `{"containing": ["refund"], "deduplicate": 0.9}`,
    and `first=None` returns all items. A failed request raises CorpuscopeError, and an invalid argument ValueError or
    TypeError.
    """
