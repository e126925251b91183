import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.elasticsearch.common.logging.LogConfigurator;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.node.InternalSettingsPreparer;
import org.elasticsearch.node.Node;
import org.elasticsearch.plugins.PluginsLoader;

/** Runs a node from Elastic's published server jars, which come without a launcher. */
public class ElasticsearchNode {
  public static void main(String[] args) throws Exception {
    LogConfigurator.configureESLogging();
    LogConfigurator.configureWithoutConfig(Settings.EMPTY);
    LogConfigurator.setNodeName("node");
    LogConfigurator.setClusterName("node");
    var home = Settings.builder().put("path.home", args[0]).build();
    var environment =
        InternalSettingsPreparer.prepareEnvironment(home, Map.of(), Path.of(args[1]), () -> "node");
    var modules = PluginsLoader.loadModulesBundles(environment.modulesDir(), false);
    new Node(environment, PluginsLoader.createPluginsLoader(modules, Set.of(), Map.of(), false))
        .start();
    Thread.currentThread().join();
  }
}
