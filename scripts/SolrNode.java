import java.io.File;
import java.net.InetSocketAddress;
import org.apache.solr.embedded.JettyConfig;
import org.apache.solr.embedded.JettySolrRunner;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * Runs Solr on loopback from its published jars, which come without a launcher. The arguments are
 * its home folder, its port and, for SolrCloud, a port for ZooKeeper.
 */
public class SolrNode {
  public static void main(String[] args) throws Exception {
    // Else ZooKeeper's threads would keep alive a Solr that failed to start.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              error.printStackTrace();
              System.exit(1);
            });
    if (args.length > 2) {
      File data = new File(args[0], "zookeeper");
      var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(args[2]));
      ServerCnxnFactory.createFactory(address, 100).startup(new ZooKeeperServer(data, data, 2000));
      System.setProperty("zkHost", "127.0.0.1:" + args[2]);
    }
    var config = JettyConfig.builder().setPort(Integer.parseInt(args[1])).enableV2(true).build();
    new JettySolrRunner(args[0], config).start();
    Thread.currentThread().join();
  }
}
