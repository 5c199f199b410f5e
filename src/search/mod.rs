//! Minimax, alpha-beta, the full search and the policy searches, for any evaluator.
