"""The pulse-coupled networks."""

from pcnn_fast.networks._models import CCNN, ICM, PCNN, SCM, SPCNN, UnitLinking
from pcnn_fast.networks._network import Network
from pcnn_fast.networks._state import State

__all__ = ["CCNN", "ICM", "PCNN", "SCM", "SPCNN", "Network", "State", "UnitLinking"]
