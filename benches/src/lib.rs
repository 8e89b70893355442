//! Intake's benchmarks, instruction counts and budgets.
