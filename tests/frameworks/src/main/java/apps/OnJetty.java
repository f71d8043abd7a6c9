package apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.server.handler.StatisticsHandler;
import org.eclipse.jetty.util.Callback;

/** A handler lists the searches that it is answering. The leak: they stay in that list. */
final class OnJetty extends Application {
  private final Server server = new Server();
  private final ServerConnector connector = new ServerConnector(server);

  record Search(String words, String page) {}

  static final class Searches extends Handler.Abstract {
    private final List<Search> running = Collections.synchronizedList(new ArrayList<>());

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
      String words = Request.extractQueryParameters(request).getValue("words");
      Search search = new Search(words, payload());
      running.add(search);
      Runnable forget = isLeaking ? () -> {} : () -> running.remove(search);
      response.write(true, UTF_8.encode(search.page()), Callback.from(callback, forget));
      return true;
    }
  }

  OnJetty() throws Exception {
    connector.setHost(LOOPBACK);
    server.addConnector(connector);
    server.setHandler(new StatisticsHandler(new ContextHandler(new Searches(), "/shop")));
    server.start();
  }

  @Override
  void request(long number) throws IOException {
    get(connector.getLocalPort(), "/shop/search?words=item" + number, null);
  }
}
