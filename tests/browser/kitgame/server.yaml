zones:
  duel:
    accounts: true
    extensions:
      hall: {use: "duel.py:Hall"}
