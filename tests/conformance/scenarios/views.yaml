zone: archive
scenarios:
  the mirror equals the view and listeners hear only changes:
    steps:
      - {enter: ada, as: room}
      - {until: {room.state: {you: Ada, entries: [], document: null}}}
      - {expect: {room.time: null, room.tickRate: null, room.lastInput: 0, ada.serverTime: null}}
      - {listen: room.onState, as: views}
      - {listen: room.onState, args: [/you], as: you}
      - {listen: room.onState, args: [/document/a], as: a}
      - {listen: room.onState, args: [/document/a~1b], as: escaped}
      - {listen: room.onState, args: [/document/list/1/x], as: inList}
      - {listen: room.onState, args: [/document/list/01], as: noIndex}
      - {listen: room.onState, args: [/document/__proto__/polluted], as: proto}
      - {listen: room.onState, args: [/document/constructor/name], as: inherited}
      - {listen: room.onState, args: [/entries/length], as: length}
      - {listen: room.onState, args: [/document], as: stopped}
      - {unlisten: stopped}
      - {call: room.call, args: [show, [$json: &1 {a: 1, list: [1, 2, 3], deep: {er: {still: true}}}]]}
      - {expect: {room.state.document: *1}}
      - {call: room.call, args: [show, [$json: &2 {a: true, list: [0, 1, 2, 3, 4], deep: {er: {still: null}}}]]}
      - {call: room.call, args: [show, [$json: &3 {list: [4, {x: []}], deep: [], "": {"": 0}}]]}
      - call: room.call
        args: [show, [$json: &4 {list: [4, {x: [🦊]}], "": {"": 1}, a/b: 1, "~": 2, "~1": 3, "-": 4, "0": 5, length: 6}]]
      - call: room.call
        args: [show, [$json: &5 {__proto__: {polluted: 1}, constructor: {prototype: {polluted: 1}}, a/b: 2, "~1": 4}]]
      - call: room.call
        args: [show, [$json: &6 {__proto__: {polluted: 2}, constructor: {prototype: {polluted: 2}}, a/b: 2, "~1": 4}]]
      - {call: room.call, args: [show, [$json: &7 {a/b: 2}]]}
      - {call: room.call, args: [show, [$json: &8 [[], [[]]]]]}
      - {call: room.call, args: [show, [$json: plain]]}
      - {call: room.call, args: [show, [$json: null]]}
      - expect:
          views.*.document: [null, *1, *2, *3, *4, *5, *6, *7, *8, plain, null]
          you: [Ada]
          a: [null, 1, true, null]
          escaped: [null, 1, 2, null]
          inList: [null, [], [🦊], null]
          proto: [null, 1, 2, null]
          noIndex: [null]
          inherited: [null]
          length: [null]
          stopped: [null]

  the items of a plain map are added, changed and removed:
    steps:
      - {enter: ada, as: room}
      - {call: room.call, args: [show, [$json: {one: 1, two: [2]}]]}
      - {listen: room.onAdd, args: [/document], as: added}
      - {listen: room.onChange, args: [/document], as: changed}
      - {listen: room.onRemove, args: [/document], as: removed}
      - {expect: {added: [[1, one], [[2], two]]}}
      # JSON has one kind of number.
      - {call: room.call, args: [show, ['{"one": 1.0, "two": [2]}']]}
      - {call: room.call, args: [show, [$json: {one: true, two: [2], three: null}]]}
      - {expect: {added.*.1: [one, two, three], changed: [[true, one, 1]], removed: []}}
      - {call: room.call, args: [show, [$json: [no, map]]]}
      - {expect: {removed: [[true, one], [[2], two], [null, three]]}}
      - {unlisten: added}
      - {call: room.call, args: [show, [$json: {four: 4}]]}
      - {expect: {added.*.1: [one, two, three], changed.*.1: [one]}}

  packed messages go both ways and a misfit goes in the long form:
    steps:
      - {enter: ada}
      - {call: ada.joinRoom, args: [Pong], as: room}
      - {listen: room.onMessage, args: [heard], as: heard}
      - {listen: room.onMessage, args: [ball], as: balls}
      - {call: room.send, args: [ball, {a: 255, b: -2, c: -2147483648, d: 0.1}]}
      - {call: room.send, args: [ball, {a: 511, b: -2, c: -2147483648, d: 0.1}]}
      - {until: {balls: [&ball {a: 255, b: -2, c: -2147483648, d: 0.10000000149011612}, *ball]}}
      # A float that has been packed has 32 bits.
      - {expect: {heard: [0.10000000149011612, 0.1]}, except: [polling]}
      - {expect: {heard: [0.1, 0.1]}, only: [polling]}
