"""RobustClassifier and its parts.

Every part models a row's hidden true class, and is scored by how likely it makes held-out votes
once its prediction has passed through a transition matrix, which holds the flip rates. Arrays here
have the class first, because NumPy reduces over a short last axis slowly.
"""
