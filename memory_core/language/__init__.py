"""Reading English, Japanese and Chinese without a model: terms, phrases and dates."""
