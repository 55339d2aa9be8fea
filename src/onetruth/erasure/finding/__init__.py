"""Works out which records are the subject's, and which only look so."""
