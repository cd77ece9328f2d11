"""Identity bias: lists of terms, probe sentences and the audit of any classifier."""
