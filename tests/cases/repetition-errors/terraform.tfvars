names = ["b"]
