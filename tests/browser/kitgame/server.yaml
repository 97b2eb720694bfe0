zones:
  club:
    accounts: {allowGuests: false, allowRegistration: false}
  duel:
    accounts: true
    extensions:
      hall: {use: "duel.py:Hall"}
