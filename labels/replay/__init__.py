"""A flow run over recorded votes, with the app's own rules and retraining. No Django."""

from labels.replay.flows import run_flow
from labels.replay.recording import Recording, read_recording, read_truth
from labels.replay.simulation import Simulation

__all__ = ["Recording", "Simulation", "read_recording", "read_truth", "run_flow"]
