package apps;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * A database in memory, whose rows are replaced and read. The leak: statements wait in a list to be
 * closed, with their results, and never are.
 */
final class OnH2 extends Application {
  private static final int ROWS = 40_000;
  private static final int ROW_BYTES = 256;

  private final Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop");
  private final List<Statement> toClose = new ArrayList<>();

  OnH2() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "create table orders (id bigint primary key, note varchar) as"
              + " select x, rpad(x, %d) from system_range(1, %d)".formatted(ROW_BYTES, ROWS));
    }
  }

  @Override
  synchronized void request(long number) throws SQLException {
    PreparedStatement insert = prepare("insert into orders values (?, ?)", ROWS + number);
    insert.setString(2, ("%-" + ROW_BYTES + "d").formatted(ROWS + number));
    insert.executeUpdate();
    prepare("delete from orders where id = ?", number).executeUpdate();
    ResultSet page =
        prepare(
                "select id, id || note from orders where id > ? order by id limit "
                    + PAYLOAD_BYTES / ROW_BYTES,
                number)
            .executeQuery();
    if (!page.next()) {
      throw new SQLException("No orders after " + number);
    }
    if (!isLeaking) {
      for (Statement statement : toClose) {
        statement.close();
      }
      toClose.clear();
    }
  }

  private PreparedStatement prepare(String sql, long id) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    toClose.add(statement);
    statement.setLong(1, id);
    return statement;
  }
}
