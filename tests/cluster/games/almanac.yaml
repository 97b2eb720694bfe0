zones:
  almanac:
    extensions:
      almanac: {use: "almanac.py:Almanac"}
