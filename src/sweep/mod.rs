//! Many runs, and their ranking by matches.
