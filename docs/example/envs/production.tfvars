stage = "prodution"
