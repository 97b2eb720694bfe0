/** Logs in to the pixel board as a SmartFoxServer 1.x client would, and draws one pixel. */
class Painter {
  static function main() {
    var socket = new flash.net.XMLSocket();
    function system(action:String, content:String) {
      socket.send("<msg t='sys'><body action='" + action + "' r='0'>" + content + "</body></msg>");
    }
    socket.addEventListener(flash.events.Event.CONNECT, _ -> system("verChk", "<ver v='158' />"));
    socket.addEventListener(flash.events.DataEvent.DATA, (event:flash.events.DataEvent) -> {
      if (event.data.charAt(0) != "<") return;
      var body = Xml.parse(event.data).firstElement().firstElement();
      switch (body.get("action")) {
        case "apiOK": system("login", "<login z='pixel'><nick><![CDATA[Flash]]></nick><pword></pword></login>");
        case "logOK": socket.send("%xt%pixel%jme%-1%");
        case "joinOK": socket.send("%xt%pixel%upd%" + body.get("r") + "%1%3%4%");
        default:
      }
    });
    socket.connect("game.example", 9339);
  }
}
